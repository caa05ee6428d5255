package io.cleave.node.coordination.documents;

import io.cleave.engine.support.json.Errors;
import io.cleave.node.coordination.documents.Item.Verb;
import io.cleave.node.storage.document.Condition;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The options that make a write conditional, from a URL or an action line. */
final class Preconditions {

    private Preconditions() {}

    static Condition read(Verb verb, Function<String, @Nullable String> options) {
        long version = number(options, "version");
        long seqNo = number(options, "if_seq_no");
        long term = number(options, "if_primary_term");
        String type = Objects.requireNonNullElse(options.apply("version_type"), "internal");
        boolean external = isExternal(type);
        if ((seqNo >= 0) != (term >= 0)) {
            throw Errors.invalid("if_seq_no and if_primary_term go together");
        }
        if (external != (version >= 0)) {
            throw Errors.invalid(
                    external
                            ? "version type [%s] needs a version".formatted(type)
                            : "internal versioning can not be used for optimistic concurrency control. Please use `if_seq_no` and `if_primary_term` instead");
        }
        if (verb == Verb.CREATE) {
            if (external || seqNo >= 0) {
                throw Errors.invalid(
                        external
                                ? "create operations only support internal versioning. use index instead"
                                : "create operations do not support compare and set. use index instead");
            }
            return Condition.ABSENT;
        }
        if (external) {
            if (verb == Verb.UPDATE || seqNo >= 0) {
                throw Errors.invalid("an external version goes with neither an update nor if_seq_no");
            }
            return new Condition.ExternalVersion(version, type.equals("external_gte"));
        }
        return seqNo >= 0 ? new Condition.Unchanged(seqNo, term) : Condition.ALWAYS;
    }

    static boolean isExternal(String versionType) {
        return switch (versionType) {
            case "internal" -> false;
            case "external", "external_gt", "external_gte" -> true;
            default -> throw Errors.illegalArgument("No version type match [%s]".formatted(versionType));
        };
    }

    /** -1 if the option is absent. */
    static long number(Function<String, @Nullable String> options, String name) {
        String text = options.apply(name);
        if (text == null) {
            return -1;
        }
        try {
            long value = Long.parseLong(text);
            if (value >= 0) {
                return value;
            }
        } catch (NumberFormatException _) {
            // Refused below, in the same words as a negative number.
        }
        throw Errors.illegalArgument(
                "[%s] must be a whole number that is not negative, not [%s]".formatted(name, text));
    }
}
