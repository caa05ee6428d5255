package io.cleave.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.cli.client.Reply;
import java.net.URI;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

/** The sender against a server that is busy, or takes only small requests. */
class BulkSenderTest {
    private static final URI SERVER = URI.create("http://127.0.0.1");

    private final Queue<String> written = new ConcurrentLinkedQueue<>();
    private final Queue<Long> rejected = new ConcurrentLinkedQueue<>();
    private final Set<String> turnedAway = ConcurrentHashMap.newKeySet();
    private final AtomicInteger requests = new AtomicInteger();

    private Reply answer(byte[] body) {
        List<String> sources = new String(body, UTF_8)
                .lines()
                .filter(line -> !line.startsWith("{\"index"))
                .toList();
        if (requests.getAndIncrement() == 0) {
            return new Reply(SERVER, 429, "");
        }
        if (sources.size() > 1500 || sources.contains("{\"n\":77}")) {
            return new Reply(SERVER, 413, "");
        }
        List<Object> items = new ArrayList<>();
        for (String source : sources) {
            int status =
                    source.equals("{\"n\":4001}") ? 400 : source.endsWith("00}") && turnedAway.add(source) ? 429 : 201;
            if (status == 201) {
                written.add(source);
            }
            items.add(Map.of("index", Map.of("status", status)));
        }
        return new Reply(SERVER, 200, JsonMapper.shared().writeValueAsString(Map.of("items", items)));
    }

    @Test
    void eachDocumentIsWrittenOnceOrRejectedByItsLine() {
        try (BulkSender sender =
                new BulkSender(this::answer, BulkSender.Verb.INDEX, 3, (place, _) -> rejected.add(place.line()))) {
            IntStream.range(0, 7000)
                    .forEach(line ->
                            sender.add(new Document(new Place("f", line), null, null, "{\"n\":%d}".formatted(line))));
            sender.finish();

            assertThat(sender.loaded()).isEqualTo(6998);
        }
        assertThat(written).hasSize(6998).doesNotHaveDuplicates();
        assertThat(turnedAway).hasSize(69);
        assertThat(rejected).containsExactlyInAnyOrder(77L, 4001L);
    }

    @Test
    void aBulkThatMayHaveBeenWrittenIsNotSentAgain() {
        try (BulkSender sender = new BulkSender(
                _ -> new Reply(SERVER, 500 + requests.incrementAndGet(), ""), BulkSender.Verb.INDEX, 1, (_, _) -> {})) {
            sender.add(new Document(new Place("f", 1), null, null, "{}"));

            assertThatThrownBy(sender::finish).hasMessageContaining("answered 501");
        }
    }
}
