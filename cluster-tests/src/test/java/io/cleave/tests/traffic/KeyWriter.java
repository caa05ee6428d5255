package io.cleave.tests.traffic;

import static io.cleave.tests.traffic.Register.ABSENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Answer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Puts, deletes and re-creates its own documents, singly and in bulk, and checks each answer against its model. */
final class KeyWriter {
    /** Safely less than the minute for which a deleted document's version counts. */
    private static final Duration SURELY_REMEMBERED = Duration.ofSeconds(40);

    /** What the last write to a document answered. */
    private record Token(long version, long seqNo, long term, long sentNanos) {
        String asCondition() {
            return "&if_seq_no=%d&if_primary_term=%d".formatted(seqNo, term);
        }
    }

    private final Clients clients;
    private final String collection;
    private final String name;
    private final Random random;
    private final List<Register> registers = new ArrayList<>();
    private final Map<Register, Token> current = new HashMap<>();
    private final Map<Register, Token> outdated = new HashMap<>();
    private long nextValue;

    KeyWriter(Clients clients, String collection, String name, long seed) {
        this.clients = clients;
        this.collection = collection;
        this.name = name;
        this.random = new Random(seed);
        for (int n = 0; n < 12; n++) {
            // One id under three routings is three documents, whether or not a layout puts them in one shard.
            for (String routing : new String[] {null, "north", "south-" + n}) {
                registers.add(new Register(name + "-" + n, routing));
            }
        }
    }

    List<Register> registers() {
        return registers;
    }

    void step() {
        Register register = pick();
        boolean exists = register.value() != ABSENT;
        switch (random.nextInt(12)) {
            case 0, 1 -> write(register, ABSENT, "");
            case 2 -> {
                if (exists) {
                    expectConflict(register, "&op_type=create");
                } else {
                    write(register, nextValue++, "&op_type=create");
                }
            }
            case 3, 4 ->
                write(
                        register,
                        random.nextInt(4) == 0 ? ABSENT : nextValue++,
                        exists ? current.get(register).asCondition() : "");
            case 5 -> {
                if (outdated.containsKey(register)) {
                    expectConflict(register, outdated.get(register).asCondition());
                }
            }
            case 6 -> bulk();
            case 7 -> {
                if (random.nextInt(3) == 0) {
                    checkSearchAfterRefresh();
                }
            }
            default -> write(register, nextValue++, "");
        }
    }

    private Register pick() {
        return registers.get(random.nextInt(registers.size()));
    }

    private Map<String, Object> document(Register register, long value) {
        return Map.of(
                "owner",
                name,
                "key",
                register.toString(),
                "value",
                value,
                "parts",
                List.of(Map.of("of", value), Map.of("of", value)));
    }

    private void write(Register register, long value, String parameters) {
        long before = register.value();
        long sent = System.nanoTime();
        register.willWrite(value);
        String path = register.path(collection) + parameters;
        Answer answer = value == ABSENT
                ? clients.send("DELETE", path, null)
                : clients.send("PUT", path, document(register, value));
        check(register, before, value, answer.json(), sent);
        register.acknowledged();
    }

    private void expectConflict(Register register, String parameters) {
        clients.send("PUT", register.path(collection) + parameters, document(register, Long.MAX_VALUE))
                .refused(409, "version_conflict_engine_exception");
    }

    private void bulk() {
        record Item(Register register, long before, long value) {}
        List<Item> items = new ArrayList<>();
        StringBuilder body = new StringBuilder();
        for (int count = 0; count < 12; count++) {
            Register register = pick();
            Item item = new Item(register, register.value(), random.nextInt(3) == 0 ? ABSENT : nextValue++);
            items.add(item);
            register.willWrite(item.value);
            var target = register.routing == null
                    ? Map.of("_id", register.id)
                    : Map.of("_id", register.id, "routing", register.routing);
            body.append(JsonMapper.shared()
                            .writeValueAsString(Map.of(item.value == ABSENT ? "delete" : "index", target)))
                    .append('\n');
            if (item.value != ABSENT) {
                body.append(JsonMapper.shared().writeValueAsString(document(register, item.value)))
                        .append('\n');
            }
        }
        long sent = System.nanoTime();
        JsonNode results = clients.send("POST", "/" + collection + "/_bulk", body.toString())
                .ok()
                .required("items");
        for (int at = 0; at < items.size(); at++) {
            Item item = items.get(at);
            check(
                    item.register,
                    item.before,
                    item.value,
                    results.get(at).iterator().next(),
                    sent);
            item.register.acknowledged();
        }
    }

    /** A write that was applied twice, or lost, shows in its result or its version. */
    private void check(Register register, long before, long value, JsonNode answer, long sentNanos) {
        String expected = value == ABSENT
                ? (before == ABSENT ? "not_found" : "deleted")
                : (before == ABSENT ? "created" : "updated");
        assertThat(answer.path("result").asString())
                .as("%s: %s", register, answer)
                .isEqualTo(expected);
        Token token = new Token(
                answer.required("_version").asLong(),
                answer.required("_seq_no").asLong(),
                answer.required("_primary_term").asLong(),
                sentNanos);
        Token last = current.put(register, token);
        if (last == null) {
            assertThat(token.version).as("the first version of %s", register).isEqualTo(1);
            return;
        }
        outdated.put(register, last);
        assertThat(token.seqNo).as("the sequence number of %s", register).isGreaterThan(last.seqNo);
        boolean mayBeForgotten = before == ABSENT && System.nanoTime() - last.sentNanos > SURELY_REMEMBERED.toNanos();
        assertThat(token.version)
                .as("the version of %s", register)
                .isIn(last.version + 1, mayBeForgotten ? 1 : last.version + 1);
    }

    /** Nobody else writes these documents, so a search must show exactly the model, nested documents included. */
    void checkSearchAfterRefresh() {
        clients.send("POST", "/" + collection + "/_refresh", null).ok();
        var withParts = Map.of(
                "nested",
                Map.of(
                        "path",
                        "parts",
                        "score_mode",
                        "sum",
                        "query",
                        Map.of(
                                "constant_score",
                                Map.of("filter", Map.of("range", Map.of("parts.of", Map.of("gte", 0)))))));
        var query = Map.of("bool", Map.of("filter", Map.of("term", Map.of("owner", name)), "must", withParts));
        JsonNode hits = clients.send("POST", "/" + collection + "/_search", Map.of("size", 100, "query", query))
                .ok()
                .at("/hits/hits");
        assertThat(hits.valueStream()
                        .map(hit -> "%s=%s in %d parts"
                                .formatted(
                                        hit.at("/_source/key").asString(),
                                        hit.at("/_source/value"),
                                        hit.required("_score").asInt())))
                .containsExactlyInAnyOrderElementsOf(registers.stream()
                        .filter(register -> register.value() != ABSENT)
                        .map(register -> "%s=%d in 2 parts".formatted(register, register.value()))
                        .collect(Collectors.toList()));
    }
}
