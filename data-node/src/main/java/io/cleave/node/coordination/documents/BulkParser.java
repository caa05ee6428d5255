package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.source.SourceFilter;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.node.coordination.documents.Item.Verb;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.apache.lucene.util.BytesRef;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * Reads the lines of a bulk. A source is never parsed or copied here: it stays a slice of the body.
 *
 * <p>A line that should hold an action and does not refuses the whole request, since nobody can tell what the lines
 * after it are. Any other fault is its item's alone.
 */
public final class BulkParser {
    private static final Set<String> OPTIONS = Set.of(
            "_index",
            "_id",
            "routing",
            "pipeline",
            "require_alias",
            "require_data_stream",
            "retry_on_conflict",
            "version",
            "version_type",
            "if_seq_no",
            "if_primary_term");

    private static final int TEMPLATE_BYTES = 160;

    private final BytesRef body;
    private final ByteBuf searchable;
    private final Map<String, String> defaults;
    private final @Nullable SourceFilter shownByDefault;
    private int offset;
    private int lineNumber;
    private BytesRef lastLine = new BytesRef();
    private @Nullable ActionLine lastAction;

    /** An item, or why its lines do not make one. */
    public sealed interface Parsed {
        record Valid(Item item) implements Parsed {}

        record Invalid(Verb verb, ItemResult.Failed outcome) implements Parsed {}
    }

    private record ActionLine(
            Verb verb,
            Map<String, String> options,
            @Nullable Object shown,
            Map<String, String> dynamicTemplates,
            @Nullable String unsupported) {}

    /** The defaults are by the names that an action line uses. */
    public BulkParser(BytesRef body, Map<String, String> defaults, @Nullable SourceFilter shownByDefault) {
        this.body = body;
        this.defaults = defaults;
        this.shownByDefault = shownByDefault;
        searchable = Unpooled.wrappedBuffer(body.bytes);
        offset = body.offset;
    }

    /** Null at the end. */
    @Nullable
    public Parsed next() {
        BytesRef line;
        do {
            line = nextLine();
        } while (line != null && line.length == 0);
        if (line == null) {
            return null;
        }
        // Without ids, every action line is the same.
        ActionLine action = lastAction != null && line.bytesEquals(lastLine) ? lastAction : readAction(line);
        lastLine = line;
        lastAction = action;
        BytesRef source = action.verb == Verb.DELETE ? null : nextLine();
        if (source == null && action.verb != Verb.DELETE) {
            throw malformed("no line with the document follows it");
        }
        return item(action, source);
    }

    private Parsed item(ActionLine action, @Nullable BytesRef source) {
        String index = option(action, "_index");
        String id = action.options.get("_id");
        try {
            if (action.unsupported != null) {
                throw Errors.illegalArgument(
                        "the action has an unknown or malformed parameter [%s]".formatted(action.unsupported));
            }
            if (index == null) {
                throw Errors.invalid("index is missing");
            }
            SourceFilter shown = action.shown == null ? shownByDefault : SourceFilter.parse(action.shown);
            Item item = ItemOptions.item(action.verb, index, id, source, shown, true, name -> option(action, name));
            return new Parsed.Valid(
                    action.dynamicTemplates.isEmpty() ? item : item.withDynamicTemplates(action.dynamicTemplates));
        } catch (CleaveException | JacksonException failure) {
            return new Parsed.Invalid(
                    action.verb,
                    new ItemResult.Failed(Objects.requireNonNullElse(index, ""), id, Errors.classify(failure)));
        }
    }

    private @Nullable String option(ActionLine action, String name) {
        String own = action.options.get(name);
        return own != null ? own : defaults.get(name);
    }

    /** Without its line break and the spaces before that. */
    private @Nullable BytesRef nextLine() {
        int end = body.offset + body.length;
        if (offset >= end) {
            return null;
        }
        int newline = searchable.indexOf(offset, end, (byte) '\n');
        BytesRef line = new BytesRef(body.bytes, offset, (newline < 0 ? end : newline) - offset);
        offset += line.length + 1;
        lineNumber++;
        while (line.length > 0 && Character.isWhitespace(line.bytes[line.offset + line.length - 1])) {
            line.length--;
        }
        return line;
    }

    private ActionLine readAction(BytesRef line) {
        try (JsonParser parser = Json.parser(line)) {
            String name = parser.nextToken() == JsonToken.START_OBJECT ? parser.nextName() : null;
            Verb verb = switch (name) {
                case "index" -> Verb.INDEX;
                case "create" -> Verb.CREATE;
                case "update" -> Verb.UPDATE;
                case "delete" -> Verb.DELETE;
                case null, default ->
                    throw malformed("expected one of [create, delete, index, update] but found [%s]".formatted(name));
            };
            if (parser.nextToken() != JsonToken.START_OBJECT) {
                throw malformed("expected an object after [%s]".formatted(name));
            }
            ActionLine action = readOptions(verb, parser);
            if (parser.nextToken() != JsonToken.END_OBJECT || parser.nextToken() != null) {
                throw malformed("expected nothing after the action");
            }
            return action;
        } catch (JacksonException failure) {
            throw malformed(failure.getOriginalMessage());
        }
    }

    private static ActionLine readOptions(Verb verb, JsonParser parser) {
        Map<String, String> options = HashMap.newHashMap(3);
        Object shown = null;
        Map<String, String> templates = Map.of();
        String unsupported = null;
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
            JsonToken value = parser.nextToken();
            if (value == JsonToken.VALUE_NULL) {
                continue;
            }
            if (value.isScalarValue() && OPTIONS.contains(name)) {
                options.put(name, parser.getString());
            } else if (name.equals("_source") && verb == Verb.UPDATE) {
                shown = parser.readValueAs(Object.class);
            } else if (name.equals("dynamic_templates")
                    && value == JsonToken.START_OBJECT
                    && (verb == Verb.INDEX || verb == Verb.CREATE)) {
                templates = readTemplates(parser);
            } else if (!(name.equals("_type") && "_doc".equals(parser.getString()))) {
                unsupported = name;
                parser.skipChildren();
            }
        }
        return new ActionLine(verb, options, shown, templates, unsupported);
    }

    private static Map<String, String> readTemplates(JsonParser parser) {
        Map<String, String> templates = new HashMap<>();
        for (String field = parser.nextName(); field != null; field = parser.nextName()) {
            String template = String.valueOf(parser.nextStringValue());
            parser.skipChildren();
            MemoryAccount.current().charge(TEMPLATE_BYTES + field.length() + template.length());
            templates.put(field, template);
        }
        return templates;
    }

    private CleaveException malformed(String reason) {
        return Errors.illegalArgument("Malformed action/metadata line [%d], %s".formatted(lineNumber, reason));
    }
}
