package io.cleave.node.crosscluster;

import io.cleave.node.concurrent.Cancellation;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.names.IndexOptions;
import io.cleave.node.remote.RemoteAction;
import io.cleave.node.search.Preference;
import io.cleave.node.search.Run;
import io.cleave.node.search.Searches;
import io.cleave.node.wire.Codec;
import io.cleave.node.wire.WireReader;
import io.cleave.node.wire.WireWriter;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** What one cluster is asked to do for its share of a search, and within which bounds. */
public record Errand<Q>(Share share, IndexOptions options, Preference preference, Bounds bounds, Q request) {
    /** A {@link Run}, as far as it means the same on another machine. */
    record Bounds(long nanosLeft, boolean timed, boolean partial, int batchSize, long holdMillis) {
        Run start(Cancellation cancellation) {
            return new Run(
                    ThreadLocalRandom.current().nextLong(),
                    Deadline.after(Duration.ofNanos(nanosLeft)),
                    timed,
                    partial,
                    Math.max(2, batchSize),
                    holdMillis == 0 ? 0 : Searches.holdMillis(Duration.ofMillis(holdMillis)),
                    cancellation);
        }
    }

    /** A call whose requests are errands. */
    public static <Q, A> RemoteAction<Errand<Q>, A> action(String name, Codec<Q> request, Codec<A> answer) {
        return new RemoteAction<>(
                name, new Codec<>((out, errand) -> errand.write(out, request), in -> read(in, request)), answer);
    }

    private void write(WireWriter out, Codec<Q> codec) {
        Share.CODEC.write(out, share);
        out.writeBoolean(options.ignoreUnavailable())
                .writeBoolean(options.allowNoIndices())
                .writeBoolean(options.expandOpen())
                .writeBoolean(options.expandHidden())
                .writeList(preference.routing(), WireWriter::writeString)
                .writeOptional(preference.session(), WireWriter::writeString)
                .writeNumber(bounds.nanosLeft)
                .writeBoolean(bounds.timed)
                .writeBoolean(bounds.partial)
                .writeNumber(bounds.batchSize)
                .writeNumber(bounds.holdMillis);
        codec.write(out, request);
    }

    private static <Q> Errand<Q> read(WireReader in, Codec<Q> codec) {
        return new Errand<>(
                Share.CODEC.read(in),
                new IndexOptions(in.readBoolean(), in.readBoolean(), in.readBoolean(), in.readBoolean()),
                new Preference(
                        Set.copyOf(in.readList(WireReader::readString)), in.readOptional(WireReader::readString)),
                new Bounds(in.readNumber(), in.readBoolean(), in.readBoolean(), in.readIntNumber(), in.readNumber()),
                codec.read(in));
    }
}
