package io.cleave.node.index;

import io.cleave.node.disk.Disk;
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

    private final Disk disk;
    private volatile long inheritedBelow;
    private volatile boolean lacksRoom;

    static final class SettlingMerge extends OneMerge {
        SettlingMerge(List<SegmentCommitInfo> segments) {
            super(segments);
        }
    }

    public SettlingPolicy(Map<String, String> commitData, Disk disk) {
        super(new TieredMergePolicy());
        this.disk = disk;
        inheritedBelow = inheritedBelow(commitData);
    }

    private static long inheritedBelow(Map<String, String> commitData) {
        return Long.parseLong(commitData.getOrDefault(INHERITED_BELOW, "0"));
    }

    /** The user data that marks this many segments, the first that an index ever had, as inherited. */
    public static Map<String, String> inheriting(int segments) {
        return Map.of(INHERITED_BELOW, Integer.toString(segments));
    }

    /** Whether any of these segments still holds a notable share of documents from outside the core's range. */
    public static boolean needsSettling(SegmentInfos segments) {
        long inheritedBelow = inheritedBelow(segments.getUserData());
        return segments.asList().stream()
                .anyMatch(segment -> isUnsettled(segment, segment.getDelCount(), inheritedBelow));
    }

    public boolean holdsInherited() {
        return inheritedBelow > 0;
    }

    /** Whether the last group was put off because the disk could not spare its size. */
    public boolean lacksRoom() {
        return lacksRoom;
    }

    /** Hands what is left of the inherited segments to ordinary merging. */
    public void settled() {
        inheritedBelow = 0;
    }

    /** Puts this policy's state into the user data of the next commit. */
    public void describeIn(Map<String, String> commitData) {
        commitData.put(INHERITED_BELOW, Long.toString(inheritedBelow));
    }

    private static boolean isInherited(SegmentCommitInfo segment, long inheritedBelow) {
        return Long.parseLong(segment.info.name.substring(1), Character.MAX_RADIX) < inheritedBelow;
    }

    private static boolean isUnsettled(SegmentCommitInfo segment, int deleted, long inheritedBelow) {
        return isInherited(segment, inheritedBelow) && deleted > TOLERATED_DELETES * segment.info.maxDoc();
    }

    @Override
    public @Nullable MergeSpecification findMerges(MergeTrigger trigger, SegmentInfos segments, MergeContext context)
            throws IOException {
        SegmentInfos own = new SegmentInfos(segments.getIndexCreatedVersionMajor());
        segments.asList().stream()
                .filter(segment -> !isInherited(segment, inheritedBelow))
                .forEach(own::add);
        MergeSpecification wanted = in.findMerges(trigger, own, context);
        if (wanted == null) {
            return null;
        }
        // A merge that met a full disk would fail the core.
        MergeSpecification fitting = new MergeSpecification();
        long spare = disk.spareBytes();
        for (OneMerge merge : wanted.merges) {
            for (SegmentCommitInfo segment : merge.segments) {
                spare -= size(segment, context);
            }
            if (spare > 0) {
                fitting.add(merge);
            }
        }
        return fitting;
    }

    @Override
    public @Nullable MergeSpecification findForcedDeletesMerges(SegmentInfos segments, MergeContext context)
            throws IOException {
        List<SegmentCommitInfo> group = new ArrayList<>();
        long bytes = 0;
        for (SegmentCommitInfo segment : segments) {
            if (isUnsettled(segment, context.numDeletesToMerge(segment), inheritedBelow)
                    && !context.getMergingSegments().contains(segment)) {
                long liveBytes = size(segment, context);
                // Cores that share files take turns, a group each, so settling needs little disk beyond what it frees.
                if (group.isEmpty() || bytes + liveBytes <= disk.reserveBytes() / 2) {
                    group.add(segment);
                    bytes += liveBytes;
                }
            }
        }
        lacksRoom = !group.isEmpty() && bytes > disk.spareBytes();
        if (group.isEmpty() || lacksRoom) {
            return null;
        }
        MergeSpecification specification = new MergeSpecification();
        specification.add(new SettlingMerge(group));
        return specification;
    }
}
