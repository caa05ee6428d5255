package io.cleave.node.index;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.lucene.index.FilterMergePolicy;
import org.apache.lucene.index.MergeTrigger;
import org.apache.lucene.index.SegmentCommitInfo;
import org.apache.lucene.index.SegmentInfos;
import org.apache.lucene.index.TieredMergePolicy;
import org.jspecify.annotations.Nullable;

/**
 * Lucene's tiered merging, but for the segments that a core inherited from its sources.
 *
 * <p>Those are full of deleted documents, so Lucene would rewrite them all at once, on every new core, while replicas
 * are still linking to them. They are left to {@code forceMergeDeletes} instead, which takes one group for each call,
 * and join the others once {@link #settled} is called.
 */
public final class SettlingPolicy extends FilterMergePolicy {
    /** In a commit's user data: the segments that are numbered below this were inherited. */
    private static final String INHERITED_BELOW = "cleave.inherited";

    private static final double TOLERATED_DELETES = 0.05;
    /** Bounds the disk that settling needs beyond what it frees, unless one segment is larger. */
    private static final long GROUP_BYTES = 512 << 20;

    private volatile long inheritedBelow;

    static final class SettlingMerge extends OneMerge {
        SettlingMerge(List<SegmentCommitInfo> segments) {
            super(segments);
        }
    }

    public SettlingPolicy(Map<String, String> commitData) {
        super(new TieredMergePolicy());
        inheritedBelow = Long.parseLong(commitData.getOrDefault(INHERITED_BELOW, "0"));
    }

    /** The user data that marks this many segments, the first that an index ever had, as inherited. */
    public static Map<String, String> inheriting(int segments) {
        return Map.of(INHERITED_BELOW, Integer.toString(segments));
    }

    /** Whether any of these segments still holds a notable share of documents from outside the core's range. */
    public static boolean needsSettling(SegmentInfos segments) {
        SettlingPolicy policy = new SettlingPolicy(segments.getUserData());
        return segments.asList().stream().anyMatch(segment -> policy.isUnsettled(segment, segment.getDelCount()));
    }

    public boolean holdsInherited() {
        return inheritedBelow > 0;
    }

    /** Hands what is left of the inherited segments to ordinary merging. */
    public void settled() {
        inheritedBelow = 0;
    }

    /** Puts this policy's state into the user data of the next commit. */
    public void describeIn(Map<String, String> commitData) {
        commitData.put(INHERITED_BELOW, Long.toString(inheritedBelow));
    }

    private boolean isInherited(SegmentCommitInfo segment) {
        return Long.parseLong(segment.info.name.substring(1), Character.MAX_RADIX) < inheritedBelow;
    }

    private boolean isUnsettled(SegmentCommitInfo segment, int deleted) {
        return isInherited(segment) && deleted > TOLERATED_DELETES * segment.info.maxDoc();
    }

    @Override
    public @Nullable MergeSpecification findMerges(MergeTrigger trigger, SegmentInfos segments, MergeContext context)
            throws IOException {
        SegmentInfos own = new SegmentInfos(segments.getIndexCreatedVersionMajor());
        segments.asList().stream().filter(segment -> !isInherited(segment)).forEach(own::add);
        return in.findMerges(trigger, own, context);
    }

    @Override
    public @Nullable MergeSpecification findForcedDeletesMerges(SegmentInfos segments, MergeContext context)
            throws IOException {
        List<SegmentCommitInfo> group = new ArrayList<>();
        long bytes = 0;
        for (SegmentCommitInfo segment : segments) {
            if (isUnsettled(segment, context.numDeletesToMerge(segment))
                    && !context.getMergingSegments().contains(segment)) {
                long liveBytes = size(segment, context);
                if (group.isEmpty() || bytes + liveBytes <= GROUP_BYTES) {
                    group.add(segment);
                    bytes += liveBytes;
                }
            }
        }
        if (group.isEmpty()) {
            return null;
        }
        MergeSpecification specification = new MergeSpecification();
        specification.add(new SettlingMerge(group));
        return specification;
    }
}
