package io.cleave.node.coordination.byquery;

import io.cleave.engine.schema.format.StoredDocument;
import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.Item.Verb;
import io.cleave.node.coordination.search.Matches;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Write;
import org.jspecify.annotations.Nullable;

/**
 * Where a reindex puts its documents.
 *
 * @param routing "keep", "discard", or "=" and the routing of every document
 */
public record Destination(
        String index,
        boolean create,
        String versionType,
        String routing,
        @Nullable String pipeline) {
    public static Destination read(Options dest) {
        Destination destination = new Destination(
                dest.string("index", ""),
                dest.oneOf("op_type", "index", "create").equals("create"),
                dest.oneOf("version_type", "internal", "external", "external_gt", "external_gte"),
                dest.string("routing", "keep"),
                dest.string("pipeline"));
        dest.done();
        if (destination.index.isEmpty()) {
            throw Errors.invalid("[dest.index] must be specified");
        }
        if (!destination.routing.matches("(?s)keep|discard|=.+")) {
            throw Errors.invalid("[dest.routing] must be [keep], [discard] or [=<some new value>]");
        }
        if (destination.create && !destination.versionType.equals("internal")) {
            throw Errors.invalid("create operations take no external version");
        }
        return destination;
    }

    public Item item(Matches.Match match, SourceFilter fields, boolean requireAlias) {
        StoredDocument document = match.document();
        String newRouting = switch (routing) {
            case "keep" -> document.routing();
            case "discard" -> null;
            default -> routing.substring(1);
        };
        Condition condition = versionType.equals("internal")
                ? create ? Condition.ABSENT : Condition.ALWAYS
                : new Condition.ExternalVersion(match.stamp().version(), versionType.equals("external_gte"));
        Write write = new Write(document.id(), newRouting, fields.apply(document.source()), condition);
        return new Item(create ? Verb.CREATE : Verb.INDEX, index, write, requireAlias, null, pipeline);
    }
}
