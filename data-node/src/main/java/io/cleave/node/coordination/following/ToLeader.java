package io.cleave.node.coordination.following;

import io.cleave.engine.schema.format.Key;
import io.cleave.engine.support.wire.Codec;
import io.cleave.model.definition.Definition;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.coordination.remote.RemoteAction;
import io.cleave.node.storage.document.Found;
import io.cleave.node.storage.ledger.Change;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What a follower asks of the cluster that it follows. */
final class ToLeader {
    static final int MAX_KEYS = 2000;

    /** The collections that the caller may follow, and whose names or streams match. */
    static final RemoteAction<List<String>, Listing> LIST =
            new RemoteAction<>("following.list", Codec.STRING.list(), JsonCodec.of(Listing.class));

    static final RemoteAction<String, Description> DESCRIBE =
            new RemoteAction<>("following.describe", Codec.STRING, JsonCodec.of(Description.class));

    static final RemoteAction<Place, Answer> READ = new RemoteAction<>(
            "following.read",
            JsonCodec.of(Place.class),
            new Codec<>(
                    (out, answer) -> {
                        out.writeList(answer.changes, Change.CODEC::write);
                        State.CODEC.write(out, answer.state);
                    },
                    in -> new Answer(in.readList(Change.CODEC::read), State.CODEC.read(in))));

    /** Has the leader keep its logs from a place on, or no longer if that has no positions. */
    static final RemoteAction<Lease, Boolean> LEASE =
            new RemoteAction<>("following.lease", JsonCodec.of(Lease.class), Codec.BOOLEAN);

    static final RemoteAction<Scan, KeyScan.Page> KEYS =
            new RemoteAction<>("following.keys", JsonCodec.of(Scan.class), KeyScan.Page.CODEC);

    static final RemoteAction<Gets, List<Optional<Found>>> GET = new RemoteAction<>(
            "following.get",
            new Codec<>(
                    (out, gets) -> out.writeString(gets.collectionId).writeList(gets.keys, Key.CODEC::write),
                    in -> new Gets(in.readString(), in.readList(Key.CODEC::read))),
            Found.CODEC.optional().list());

    private ToLeader() {}

    record Leader(String id, String name, @Nullable String stream) {}

    record Listing(List<Leader> leaders) {}

    record Description(int shards, Definition definition) {}

    /** A position in the log of each shard that the follower knows, and how many of the leader's losses it knows of. */
    record Place(String collectionId, Map<Integer, Long> positions, int losses) {}

    record Lease(String followerId, String collectionId, Map<Integer, Long> positions) {}

    record Scan(String collectionId, String afterBase64, int count) {}

    record Gets(String collectionId, List<Key> keys) {}

    record Answer(List<Change> changes, State state) {}

    /**
     * Where the follower stands once it has applied an answer's changes.
     *
     * @param skipped whether some writes are in no log any more, so that only a copy can bring them
     * @param definitionVersion of a definition that knows every field of the changes
     * @param failure why some shard did not answer
     */
    record State(
            Map<Integer, Long> positions,
            boolean skipped,
            int generation,
            int losses,
            long definitionVersion,
            long bytesLeft,
            @Nullable String failure) {
        static final Codec<State> CODEC = JsonCodec.of(State.class);
    }
}
