package io.cleave.simulation.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.routing.Documents;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Visibility;
import io.cleave.node.storage.document.Write;
import io.cleave.node.storage.document.WriteResult;
import io.cleave.simulation.machine.Scheduler;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.lucene.util.BytesRef;

/** The one writer of a few documents, which therefore knows what each write must answer. */
final class DocumentWriter {
    private static final int DOCUMENTS = 4;
    /** A deleted document's version is sure to count for this long. */
    private static final Duration REMEMBERED = Duration.ofSeconds(55);

    /** A document, and the answer to its last write. */
    private record Known(Register register, Stamp stamp, Duration sentAt) {}

    private record Planned(int slot, Write write, boolean isStale) {}

    private final Clients clients;
    private final Scheduler scheduler;
    private final boolean addsFields;
    private final List<Known> documents = new ArrayList<>();
    private int written;

    DocumentWriter(Clients clients, Scheduler scheduler, boolean addsFields) {
        this.clients = clients;
        this.scheduler = scheduler;
        this.addsFields = addsFields;
        IntStream.range(0, DOCUMENTS).forEach(_ -> documents.add(fresh()));
    }

    private Known fresh() {
        return new Known(clients.newRegister(), null, Duration.ZERO);
    }

    void write() {
        if (scheduler.oneIn(8)) {
            add();
        } else {
            change();
        }
    }

    /** A primary takes a document with an automatic id without looking for it. Later writes must find it all the same. */
    private void add() {
        String routing = scheduler.oneIn(2) ? Register.TENANT : null;
        String source = source();
        Duration sentAt = scheduler.now();
        Write write = new Write(null, routing, new BytesRef(source), Condition.ABSENT);
        send(List.of(write), Visibility.LATER).ifPresent(results -> {
            WriteResult.Applied applied = applied(results.getFirst());
            assertThat(applied.stamp().version())
                    .as("the version of %s", applied.id())
                    .isOne();
            Register register = new Register(applied.id(), routing);
            register.begin(source);
            register.acknowledge();
            documents.set(
                    scheduler.random().nextInt(DOCUMENTS),
                    new Known(clients.follow(register), applied.stamp(), sentAt));
        });
    }

    private Optional<List<WriteResult>> send(List<Write> writes, Visibility visibility) {
        return clients.ask((node, deadline) ->
                node.getBean(Documents.class).write(Clients.COLLECTION, writes, visibility, deadline));
    }

    private static WriteResult.Applied applied(WriteResult result) {
        if (result instanceof WriteResult.Applied applied) {
            return applied;
        }
        throw new AssertionError("a write has failed: " + result);
    }

    private String source() {
        return """
{"%s":%d,"part":{"of":1}}""".formatted(addsFields && scheduler.oneIn(25) ? "field" + written : "edition", ++written);
    }

    private void change() {
        List<Planned> plans = scheduler
                .random()
                .ints(1 + scheduler.random().nextInt(DOCUMENTS), 0, DOCUMENTS)
                .distinct()
                .mapToObj(this::plan)
                .toList();
        Visibility visibility = scheduler.oneIn(6) ? Visibility.REFRESH : Visibility.LATER;
        Duration sentAt = scheduler.now();
        Optional<List<WriteResult>> results =
                send(plans.stream().map(Planned::write).toList(), visibility);
        for (int index = 0; index < plans.size(); index++) {
            Planned plan = plans.get(index);
            if (results.isEmpty()) {
                // The write may yet arrive, so nothing more can be known of that document.
                documents.set(plan.slot, fresh());
            } else if (plan.isStale) {
                assertThat(results.get().get(index))
                        .as("a write on an outdated condition")
                        .isInstanceOfSatisfying(
                                WriteResult.Failed.class,
                                failed -> assertThat(failed.failure().code())
                                        .isEqualTo(ErrorCode.VERSION_CONFLICT_ENGINE));
            } else {
                check(plan, results.get().get(index), sentAt, visibility);
            }
        }
    }

    private Planned plan(int slot) {
        Known known = documents.get(slot);
        boolean exists = known.register.latest() != null;
        boolean isStale = exists && scheduler.oneIn(10);
        String source = exists && scheduler.oneIn(5) ? null : source();
        Condition condition = !exists
                ? (scheduler.oneIn(2) ? Condition.ABSENT : Condition.ALWAYS)
                : isStale || scheduler.oneIn(2)
                        ? new Condition.Unchanged(known.stamp.seqNo() - (isStale ? 1 : 0), known.stamp.term())
                        : Condition.ALWAYS;
        if (!isStale) {
            known.register.begin(source);
        }
        return new Planned(
                slot,
                new Write(
                        known.register.id,
                        known.register.routing(),
                        source == null ? null : new BytesRef(source),
                        condition),
                isStale);
    }

    private void check(Planned plan, WriteResult result, Duration sentAt, Visibility visibility) {
        Known known = documents.get(plan.slot);
        WriteResult.Applied applied = applied(result);
        boolean forgotten = !applied.existed()
                && scheduler.now().minus(known.sentAt).compareTo(REMEMBERED) > 0
                && applied.stamp().version() == 1;
        assertThat(applied.stamp().version())
                .as("the version of %s", applied.id())
                .isEqualTo(known.stamp == null || forgotten ? 1 : known.stamp.version() + 1);
        assertThat(applied.stamp().seqNo())
                .as("the sequence number of %s", applied.id())
                .isGreaterThan(known.stamp == null ? -1 : known.stamp.seqNo());
        known.register.acknowledge();
        if (visibility == Visibility.REFRESH) {
            known.register.refreshing().run();
        }
        documents.set(plan.slot, new Known(known.register, applied.stamp(), sentAt));
    }
}
