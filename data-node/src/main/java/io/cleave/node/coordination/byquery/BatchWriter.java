package io.cleave.node.coordination.byquery;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.node.cluster.concurrent.Backoff;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.ItemResult;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the batches of a task. What a node has no memory for is sent again, half as much at a time. */
public final class BatchWriter {
    private final Function<List<Item>, List<ItemResult>> writer;
    private final Backoff backoff = new Backoff();
    private final AtomicLong retries = new AtomicLong();

    public BatchWriter(Function<List<Item>, List<ItemResult>> writer) {
        this.writer = writer;
    }

    /** An outcome for each item, in order. */
    List<ItemResult> write(List<Item> items) {
        ItemResult[] outcomes = new ItemResult[items.size()];
        Deque<Integer> left =
                new ArrayDeque<>(IntStream.range(0, items.size()).boxed().toList());
        for (int size = items.size(); !left.isEmpty(); ) {
            List<Integer> sent = Stream.generate(left::removeFirst)
                    .limit(Math.min(size, left.size()))
                    .toList();
            Iterator<ItemResult> answers =
                    send(sent.stream().map(items::get).toList()).iterator();
            sent.forEach(position -> outcomes[position] = answers.next());
            List<Integer> refused = sent.stream()
                    .filter(position -> refusal(outcomes[position]) != null)
                    .toList();
            if (refused.isEmpty()) {
                backoff.succeeded();
            } else if (sent.size() > 1 || backoff.pauseAfter(requireNonNull(refusal(outcomes[sent.getFirst()])))) {
                retries.incrementAndGet();
                size = Math.ceilDiv(sent.size(), 2);
                refused.reversed().forEach(left::addFirst);
            }
        }
        return Arrays.asList(outcomes);
    }

    private List<ItemResult> send(List<Item> items) {
        try {
            return MemoryAccount.temporarily(() -> writer.apply(items));
        } catch (CleaveException failure) {
            if (!Backoff.isForLackOfMemory(failure)) {
                throw failure;
            }
            return items.stream()
                    .<ItemResult>map(item ->
                            new ItemResult.Failed(item.index(), item.write().id(), failure))
                    .toList();
        }
    }

    private static @Nullable CleaveException refusal(ItemResult outcome) {
        return outcome instanceof ItemResult.Failed failed && Backoff.isForLackOfMemory(failed.failure())
                ? failed.failure()
                : null;
    }

    long retries() {
        return retries.get();
    }
}
