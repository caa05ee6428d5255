package io.cleave.node.storage.log;

import io.cleave.engine.support.wire.Codec;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/**
 * Which epoch wrote each position of a log: enough to tell where two logs part.
 *
 * @param runs in order; the first starts at the position just before the log's first entry
 */
public record LogShape(List<Run> runs, long last) {
    public static final Codec<LogShape> CODEC = new Codec<>(
            (out, shape) -> out.writeList(
                            shape.runs,
                            (each, run) -> each.writeNumber(run.first).writeLong(run.epoch))
                    .writeNumber(shape.last),
            in -> new LogShape(in.readList(each -> new Run(each.readNumber(), each.readLong())), in.readNumber()));

    /** The positions from {@code first} up to the next run. */
    public record Run(long first, long epoch) {}

    public LogShape {
        runs = List.copyOf(runs);
    }

    static LogShape empty(long base, long epoch) {
        return new LogShape(List.of(new Run(base, epoch)), base);
    }

    /** The position just before the first entry. */
    public long base() {
        return runs.getFirst().first;
    }

    public long epochAt(long position) {
        if (position <= last) {
            for (Run run : runs.reversed()) {
                if (run.first <= position) {
                    return run.epoch;
                }
            }
        }
        throw new IllegalArgumentException("position %d is outside %d to %d".formatted(position, base(), last));
    }

    /** The last position up to which both logs are the same, if both still reach back to one. */
    public OptionalLong agreementWith(LogShape other) {
        long lowest = Math.max(base(), other.base());
        long highest = Math.min(last, other.last);
        // Agreement can only end where one of the logs ends or changes its epoch.
        LongStream ends = Stream.concat(runs.stream(), other.runs.stream()).mapToLong(run -> run.first - 1);
        return LongStream.concat(LongStream.of(highest), ends)
                .filter(position -> lowest <= position && position <= highest)
                .filter(position -> epochAt(position) == other.epochAt(position))
                .max();
    }

    /** This shape without the entries up to the position. */
    public LogShape after(long position) {
        List<Run> kept = new ArrayList<>(List.of(new Run(position, epochAt(position))));
        runs.stream().filter(run -> run.first > position).forEach(kept::add);
        return new LogShape(kept, last);
    }

    LogShape through(long position) {
        return new LogShape(runs.stream().filter(run -> run.first <= position).toList(), position);
    }

    LogShape plus(long epoch) {
        if (epoch == runs.getLast().epoch) {
            return new LogShape(runs, last + 1);
        }
        return new LogShape(
                Stream.concat(runs.stream(), Stream.of(new Run(last + 1, epoch)))
                        .toList(),
                last + 1);
    }
}
