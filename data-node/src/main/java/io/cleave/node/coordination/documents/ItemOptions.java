package io.cleave.node.coordination.documents;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Errors;
import io.cleave.node.coordination.documents.Item.Verb;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Write;
import java.util.Map;
import java.util.function.Function;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;

/** Makes an item from its options, whether a URL or an action line gave them. */
public final class ItemOptions {
    private ItemOptions() {}

    /** The body is the source of a put, the request of an update, or null for a delete. */
    public static Item item(
            Verb verb,
            String index,
            @Nullable String id,
            @Nullable BytesRef body,
            @Nullable SourceFilter shown,
            boolean inBulk,
            Function<String, @Nullable String> options) {
        Condition condition = Preconditions.read(verb, options);
        String requireAlias = verb == Verb.DELETE ? null : options.apply("require_alias");
        String requireStream = verb == Verb.DELETE || verb == Verb.UPDATE ? null : options.apply("require_data_stream");
        Update update = null;
        if (verb == Verb.UPDATE) {
            int retries = Math.clamp(Preconditions.number(options, "retry_on_conflict"), 0, Integer.MAX_VALUE);
            update = Update.parse(requireNonNull(body), retries, shown, inBulk);
            if (condition instanceof Condition.Unchanged && (retries > 0 || update.upsert() != null)) {
                throw Errors.invalid("if_seq_no goes with neither retry_on_conflict nor an upsert");
            }
        }
        Write write = new Write(id, options.apply("routing"), update == null ? body : null, condition);
        return new Item(
                verb,
                index,
                write,
                Expectations.of(
                        isTrue("require_alias", requireAlias), isTrue("require_data_stream", requireStream), Map.of()),
                update,
                verb == Verb.DELETE ? null : options.apply("pipeline"));
    }

    private static boolean isTrue(String name, @Nullable String value) {
        return switch (value) {
            case "", "true" -> true;
            case "false" -> false;
            case null -> false;
            default -> throw Errors.illegalArgument("[%s] must be [true] or [false], not [%s]".formatted(name, value));
        };
    }
}
