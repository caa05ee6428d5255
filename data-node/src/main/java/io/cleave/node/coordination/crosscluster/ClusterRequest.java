package io.cleave.node.coordination.crosscluster;

import io.cleave.engine.support.concurrent.Cancellation;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.wire.Codec;
import io.cleave.engine.support.wire.WireReader;
import io.cleave.engine.support.wire.WireWriter;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.coordination.remote.RemoteAction;
import io.cleave.node.coordination.search.Preference;
import io.cleave.node.coordination.search.SearchRun;
import io.cleave.node.coordination.search.Searches;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;

/** What one cluster is asked to do for its share of a search, and within which bounds. */
public record ClusterRequest<Q>(
        ClusterScope share, IndexOptions options, Preference preference, Bounds bounds, Q request) {
    /** A {@link SearchRun}, as far as it means the same on another machine. */
    record Bounds(long nanosLeft, boolean timed, boolean partial, int batchSize, long holdMillis) {
        SearchRun start(Cancellation cancellation) {
            return new SearchRun(
                    ThreadLocalRandom.current().nextLong(),
                    Deadline.after(Duration.ofNanos(nanosLeft)),
                    timed,
                    partial,
                    Math.max(2, batchSize),
                    holdMillis == 0 ? 0 : Searches.holdMillis(Duration.ofMillis(holdMillis)),
                    cancellation);
        }
    }

    /** A call whose requests are of this kind. */
    public static <Q, A> RemoteAction<ClusterRequest<Q>, A> action(String name, Codec<Q> request, Codec<A> answer) {
        return new RemoteAction<>(
                name,
                new Codec<>((out, clusterRequest) -> clusterRequest.write(out, request), in -> read(in, request)),
                answer);
    }

    private void write(WireWriter out, Codec<Q> codec) {
        if (!preference.shardIds().isEmpty()) {
            throw Options.illegal("the preference [_shards] is not supported on a remote cluster");
        }
        ClusterScope.CODEC.write(out, share);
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

    private static <Q> ClusterRequest<Q> read(WireReader in, Codec<Q> codec) {
        return new ClusterRequest<>(
                ClusterScope.CODEC.read(in),
                new IndexOptions(in.readBoolean(), in.readBoolean(), in.readBoolean(), in.readBoolean()),
                new Preference(
                        Set.copyOf(in.readList(WireReader::readString)), in.readOptional(WireReader::readString)),
                new Bounds(in.readNumber(), in.readBoolean(), in.readBoolean(), in.readIntNumber(), in.readNumber()),
                codec.read(in));
    }
}
