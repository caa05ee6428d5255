package io.cleave.cli.bulk;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.cleave.cli.client.Reply;
import io.cleave.cli.terminal.CommandException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.core.io.JsonStringEncoder;
import tools.jackson.databind.JsonNode;

/**
 * Sends documents in bulks, several at once. Each <em>lane</em> has one bulk in flight, and an id always takes the same
 * lane, so of two records with one id the later wins.
 */
public final class BulkSender implements AutoCloseable {
    private static final int BULK_DOCUMENTS = 2000;
    private static final int BULK_CHARACTERS = 2_000_000;
    private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(5);
    private static final Duration PATIENCE = Duration.ofMinutes(10);

    private static final class Lane {
        List<Document> waiting = new ArrayList<>();
        long characters;
        CompletableFuture<Void> inFlight = CompletableFuture.completedFuture(null);
    }

    private final Function<byte[], Reply> server;
    private final BiConsumer<Place, String> rejected;
    private final String verb;
    private final List<Lane> lanes;
    private final AtomicLong loaded = new AtomicLong();
    private final AtomicLong replaced = new AtomicLong();
    private int turn;

    /** A data stream takes only creations. One whose id is there already counts as replacing it. */
    public enum Verb {
        INDEX,
        CREATE
    }

    public BulkSender(Function<byte[], Reply> server, Verb verb, int inFlight, BiConsumer<Place, String> rejected) {
        this.verb = verb.name().toLowerCase(Locale.ROOT);
        this.server = server;
        this.rejected = rejected;
        this.lanes = Stream.generate(Lane::new).limit(inFlight).toList();
    }

    public long loaded() {
        return loaded.get();
    }

    /** How many of those took the place of a document with the same id. */
    public long replaced() {
        return replaced.get();
    }

    /** Waits while the document's lane is full. */
    public void add(Document document) {
        Lane lane = lanes.get(
                Math.floorMod(document.id() == null ? turn : document.id().hashCode(), lanes.size()));
        lane.waiting.add(document);
        lane.characters += document.source().length();
        if (lane.waiting.size() >= BULK_DOCUMENTS || lane.characters >= BULK_CHARACTERS) {
            dispatch(lane);
            turn++;
        }
    }

    /** Sends what is left, and returns when everything has been answered. */
    public void finish() {
        lanes.stream().filter(lane -> !lane.waiting.isEmpty()).forEach(this::dispatch);
        lanes.forEach(BulkSender::await);
    }

    private void dispatch(Lane lane) {
        await(lane);
        List<Document> bulk = lane.waiting;
        lane.waiting = new ArrayList<>();
        lane.characters = 0;
        lane.inFlight = CompletableFuture.runAsync(() -> deliver(bulk), Thread::startVirtualThread);
    }

    private static void await(Lane lane) {
        try {
            lane.inFlight.join();
        } catch (CompletionException failure) {
            throw failure.getCause() instanceof CommandException known ? known : failure;
        }
    }

    /** Only what got 429 is sent again: after any other failure a document may have been written. */
    private void deliver(List<Document> bulk) {
        Instant giveUp = Instant.now().plus(PATIENCE);
        long pause = FIRST_PAUSE.toMillis();
        for (List<Document> left = attempt(bulk); !left.isEmpty(); left = attempt(left)) {
            if (Instant.now().isAfter(giveUp)) {
                throw left.getFirst()
                        .place()
                        .refusal("the cluster has answered 429 for %d minutes".formatted(PATIENCE.toMinutes()));
            }
            try {
                Thread.sleep(ThreadLocalRandom.current().nextLong(pause / 2, pause));
            } catch (InterruptedException _) {
                throw new CommandException("interrupted");
            }
            pause = Math.min(2 * pause, LONGEST_PAUSE.toMillis());
        }
    }

    /** Returns the documents that the cluster is too busy for. */
    private List<Document> attempt(List<Document> bulk) {
        Reply reply = server.apply(lines(bulk));
        if (reply.status() == 429) {
            return bulk;
        }
        if (reply.status() == 413) {
            if (bulk.size() == 1) {
                rejected.accept(bulk.getFirst().place(), "the record is larger than the cluster takes in a request");
            } else {
                deliver(bulk.subList(0, bulk.size() / 2));
                deliver(bulk.subList(bulk.size() / 2, bulk.size()));
            }
            return List.of();
        }
        JsonNode items = reply.ok().path("items");
        if (items.size() != bulk.size()) {
            throw new CommandException(
                    "%s answered for %d of %d records".formatted(reply.server(), items.size(), bulk.size()));
        }
        List<Document> busy = new ArrayList<>();
        for (int index = 0; index < bulk.size(); index++) {
            JsonNode item = items.path(index).path(verb);
            int status = item.path("status").asInt(0);
            if (status == 429 && !item.at("/error/type").asString("").equals("cluster_block_exception")) {
                busy.add(bulk.get(index));
            } else if (status / 100 == 2 || status == 409) {
                loaded.incrementAndGet();
                replaced.addAndGet(status == 201 ? 0 : 1);
            } else {
                rejected.accept(
                        bulk.get(index).place(), item.at("/error/reason").asString("status " + status));
            }
        }
        return busy;
    }

    /** The documents in the form of {@code _bulk}. */
    private byte[] lines(List<Document> bulk) {
        StringBuilder lines = new StringBuilder(bulk.stream()
                .mapToInt(document -> document.source().length() + 40)
                .sum());
        for (Document document : bulk) {
            lines.append("{\"").append(verb).append("\":{");
            if (document.id() != null) {
                JsonStringEncoder.getInstance().quoteAsString(document.id(), lines.append("\"_id\":\""));
                lines.append(document.routing() == null ? "\"" : "\",");
            }
            if (document.routing() != null) {
                JsonStringEncoder.getInstance().quoteAsString(document.routing(), lines.append("\"routing\":\""));
                lines.append('"');
            }
            lines.append("}}\n").append(document.source()).append('\n');
        }
        return lines.toString().getBytes(UTF_8);
    }

    /** Lets the bulks in flight end, so that the counts are final after a failure too. */
    @Override
    public void close() {
        lanes.forEach(lane -> lane.inFlight.exceptionally(_ -> null).join());
    }
}
