package io.cleave.engine.schema.mapping;

import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.stream.IntStream;

/** Checks the other fields that a field names, once the whole mapping is known. */
final class FieldReferences {
    private FieldReferences() {}

    static void check(MappedField field, Mapping mapping) {
        field.copyTo().forEach(target -> checkCopy(field, target, mapping));
        if (field instanceof Joining
                && (!field.equals(mapping.join())
                        || mapping.levelOf(field.name()).nested())) {
            throw Options.illegal("a mapping may have only one join field, outside any nested object, so not [%s]"
                    .formatted(field.name()));
        }
        String path = field.aliasOf();
        if (path != null
                && !(mapping.property(path) instanceof MappedField target
                        && target.aliasOf() == null
                        && mapping.levelOf(target.name())
                                .name()
                                .equals(mapping.levelOf(field.name()).name()))) {
            throw new CleaveException(
                    ErrorCode.MAPPER_PARSING,
                    "Invalid [path] value [%s] for field alias [%s]: it must name an existing field that is no alias, in the same nested scope"
                            .formatted(path, field.name()));
        }
    }

    private static void checkCopy(MappedField field, String target, Mapping mapping) {
        boolean intoField = IntStream.range(0, target.length())
                .anyMatch(at ->
                        target.charAt(at) == '.' && mapping.property(target.substring(0, at)) instanceof MappedField);
        String level = mapping.levelOf(target).name();
        Property property = mapping.property(target);
        if (Mapping.isMetadata(target)
                || property instanceof MappedObject
                || (property instanceof MappedField other && other.aliasOf() != null)
                || intoField
                || !(level.isEmpty() || field.name().startsWith(level + "."))) {
            throw Options.illegal(
                    "[%s] cannot copy to [%s]: the target must be a plain field of the same or an outer document"
                            .formatted(field.name(), target));
        }
    }
}
