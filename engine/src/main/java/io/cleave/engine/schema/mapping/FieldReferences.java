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
        if (field instanceof AliasField alias
                && !(mapping.property(alias.path()) instanceof MappedField target
                        && !(target instanceof AliasField)
                        && mapping.levelOf(target.name())
                                .name()
                                .equals(mapping.levelOf(alias.name()).name()))) {
            throw new CleaveException(
                    ErrorCode.MAPPER_PARSING,
                    "Invalid [path] value [%s] for field alias [%s]: it must name an existing field that is no alias, in the same nested scope"
                            .formatted(alias.path(), alias.name()));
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
                || property instanceof AliasField
                || intoField
                || !(level.isEmpty() || field.name().startsWith(level + "."))) {
            throw Options.illegal(
                    "[%s] cannot copy to [%s]: the target must be a plain field of the same or an outer document"
                            .formatted(field.name(), target));
        }
    }
}
