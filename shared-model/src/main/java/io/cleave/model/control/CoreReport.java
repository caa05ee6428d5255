package io.cleave.model.control;

import io.cleave.model.topology.CoreId;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a node says of one of its cores.
 *
 * @param term the shard's term as the core knew it, so that a report from before a promotion is not misread
 * @param proposal the in-sync set that a primary asks for
 * @param failure the reason, in the phases REFUSING and FAILED
 * @param hashQuantiles a primary's, as {@link io.cleave.model.hash.HashSpread.Part} takes them
 * @param fetchedBytes of the files that it has linked or copied so far, while it is being made
 */
public record CoreReport(
        CoreId core,
        Phase phase,
        long term,
        Size size,
        @Nullable Proposal proposal,
        @Nullable String failure,
        List<Integer> hashQuantiles,
        long fetchedBytes) {

    public CoreReport(
            CoreId core, Phase phase, long term, Size size, @Nullable Proposal proposal, @Nullable String failure) {
        this(core, phase, term, size, proposal, failure, List.of(), 0);
    }

    public CoreReport withFetched(long bytes) {
        return new CoreReport(core, phase, term, size, proposal, failure, hashQuantiles, bytes);
    }

    /** How far a core has come. */
    public enum Phase {
        /** Is opening, being built or replaying its log. */
        STARTING,
        /** A replica that has its data and takes the primary's log. */
        REPLICATING,
        /** A primary that is well behind its sources' logs. */
        FOLLOWING,
        /** A primary that is close enough to its sources, if it has any, to take over. */
        CAUGHT_UP,
        /** A primary that takes requests; its in-sync copies hold every source's seal. */
        SERVING,
        /** A retired primary that takes no more writes. */
        SEALED,
        /** A remap's new primary that has met documents which its mapping refuses. The core itself is sound. */
        REFUSING,
        FAILED
    }

    /**
     * The size of a core at its last checkpoint.
     *
     * @param documents live Lucene documents, nested ones included
     * @param bytes of segment files, whether or not other cores share them
     * @param settling whether the core still holds documents from outside its range
     */
    public record Size(long documents, long deletedDocuments, long bytes, long logBytes, boolean settling) {
        public static final Size EMPTY = new Size(0, 0, 0, 0, false);

        /** An estimate of the bytes left once the deleted documents are merged away. */
        public long liveBytes() {
            return documents == 0 ? 0 : (long) ((double) bytes * documents / (documents + deletedDocuments));
        }
    }

    /** Holds only while the shard is at this revision. */
    public record Proposal(long revision, Set<String> inSync) {
        public Proposal {
            inSync = Set.copyOf(inSync);
        }
    }
}
