package io.cleave.ui;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.net.URLEncoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** A call of the Rebalance API as a form. Each field is one of its parameters; the API alone judges their values. */
public enum RebalanceForm {
    RESHARD(
            "Reshard",
            "Gives a collection another number of shards, while it serves reads and writes.",
            "action=REBALANCE&scaling_strategy=AUTO_SHARD",
            Field.COLLECTIONS,
            new Field("num_shards", "Shards", Input.NUMBER, "From 1 to 1,024"),
            new Field("size_cap", "Or the size of a shard", Input.TEXT, "At most, such as 20gb"),
            Field.STRATEGY),
    MERGE(
            "Merge",
            "Merges a collection into fewer shards: in place, or into a separate collection for serving.",
            "action=REBALANCE&scaling_strategy=SMART_MERGE_DISTRIBUTED",
            Field.COLLECTIONS,
            new Field("num_shards", "Shards", Input.NUMBER, ""),
            new Field("dest_collection", "Into a separate collection", Input.TEXT, "Empty for in place"),
            new Field("num_replicas", "Its replicas", Input.NUMBER, "As many as the source"),
            new Field("dest_nodes", "Its nodes", Input.NODE, "Empty for any"),
            new Field("replace", "Replace it if it exists", Input.FLAG, ""),
            new Field("min_docs", "Fewest documents", Input.NUMBER, "Half of those it replaces"),
            new Field("keep_previous", "Keep the replaced one for", Input.TEXT, "7d"),
            Field.STRATEGY),
    ROLLBACK(
            "Roll back",
            "Swaps a collection with the one that a merge replaced. Its aliases and settings stay.",
            "action=ROLLBACK",
            Field.COLLECTION),
    REDISTRIBUTE(
            "Redistribute",
            "Evens out cores and primaries over the nodes, with the fewest moves.",
            "action=REBALANCE&scaling_strategy=REDISTRIBUTE",
            Field.SOME_COLLECTIONS,
            new Field("max_moves", "Most moves", Input.NUMBER, "Empty for no limit"),
            new Field("min_cores_per_node", "Fewest cores on a node", Input.NUMBER, ""),
            new Field("max_cores_per_node", "Most cores on a node", Input.NUMBER, ""),
            Field.STRATEGY),
    DRAIN(
            "Drain",
            "Moves a node's cores to the other nodes. It takes no new ones until it is put back.",
            "action=REBALANCE&scaling_strategy=REPLACE",
            Field.SOURCE,
            Field.SOME_COLLECTIONS,
            Field.STRATEGY),
    REPLACE(
            "Replace",
            "Moves a node's cores to one other node. The old one may be dead.",
            "action=REBALANCE&scaling_strategy=REPLACE",
            Field.SOURCE,
            new Field("dest_node", "To node", Input.NODE, ""),
            Field.SOME_COLLECTIONS),
    MOVE(
            "Move a core",
            "Adds the new copy, waits until it is in sync, and only then drops the old one.",
            "action=MOVEREPLICA",
            Field.COLLECTION,
            Field.SHARD,
            Field.SOURCE,
            new Field("dest_node", "To node", Input.NODE, "Empty picks the best"),
            new Field("moves", "Or a list of moves", Input.TEXT, "books/0/from/to, …")),
    ACCEPT_LOSS(
            "Accept a loss",
            "Restarts a shard whose in-sync copies are gone for good. The writes that only they held are lost.",
            "action=ACCEPTLOSS",
            Field.COLLECTION,
            Field.SHARD,
            new Field("node", "From the stale copy on", Input.NODE, ""),
            new Field("empty", "Or start with no documents", Input.FLAG, "")),
    ADOPT(
            "Adopt a topology",
            "After the database was lost or restored, stores the newest topology that the nodes hold.",
            "action=ADOPT",
            new Field("without", "Do not wait for", Input.NODE, "Nodes with no newer one"));

    public enum Input {
        TEXT,
        NUMBER,
        FLAG,
        COLLECTION,
        NODE,
        STRATEGY
    }

    public record Field(String name, String label, Input input, String hint) {
        static final Field COLLECTION = new Field("collection", "Collection", Input.COLLECTION, "");
        static final Field COLLECTIONS = new Field("collection", "Collection", Input.COLLECTION, "A name, or logs-*");
        static final Field SOME_COLLECTIONS =
                new Field("collection", "Only these collections", Input.COLLECTION, "Empty for all");
        static final Field SHARD = new Field("shard", "Shard", Input.NUMBER, "Counted from 0");
        static final Field SOURCE = new Field("source_node", "From node", Input.NODE, "");
        static final Field STRATEGY = new Field("allocation_strategy", "Allocation strategy", Input.STRATEGY, "");
    }

    private final String title;
    private final String summary;
    private final String fixed;

    @SuppressWarnings("ImmutableEnumChecker") // List.of makes an immutable list.
    private final List<Field> fields;

    RebalanceForm(String title, String summary, String fixed, Field... fields) {
        this.title = title;
        this.summary = summary;
        this.fixed = fixed;
        this.fields = List.of(fields);
    }

    public String title() {
        return title;
    }

    public String summary() {
        return summary;
    }

    public List<Field> fields() {
        return fields;
    }

    public String path() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    /** Whether the call makes a plan, and so has a dry run. */
    public boolean plans() {
        return this != ROLLBACK && this != ACCEPT_LOSS && this != ADOPT;
    }

    /** A refusal of the API, with this form's labels in place of the parameters' names. */
    public String inOwnWords(String reason) {
        String words = reason;
        for (Field field : fields) {
            String name = field.name.contains("_") ? "\\[?\\b%s\\b]?" : "\\[%s]";
            words = words.replaceAll(name.formatted(field.name), "“%s”".formatted(field.label));
        }
        return words;
    }

    /** The call's parameters. A field that was left empty is not sent. */
    public Map<String, String> call(Map<String, String> typed) {
        Map<String, String> parameters = new LinkedHashMap<>();
        for (String pair : fixed.split("&", -1)) {
            parameters.put(pair.substring(0, pair.indexOf('=')), pair.substring(pair.indexOf('=') + 1));
        }
        for (Field field : fields) {
            String value = typed.getOrDefault(field.name, "").strip();
            if (!value.isEmpty()) {
                parameters.put(field.name, value);
            }
        }
        if (this == REPLACE && !parameters.containsKey("dest_node")) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "choose the node to move to. To spread the cores over all the others, use Drain.");
        }
        return parameters;
    }

    /** Encoding leaves no character that a shell reads within single quotes. */
    public static String curl(String url, Map<String, String> call) {
        return "curl -u admin '%s' \\\n  -d '%s'"
                .formatted(
                        url.replace("'", "%27"),
                        call.entrySet().stream()
                                .map(parameter ->
                                        parameter.getKey() + "=" + URLEncoder.encode(parameter.getValue(), UTF_8))
                                .collect(Collectors.joining("&")));
    }
}
