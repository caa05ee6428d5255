package io.cleave.node.storage.index;

import io.cleave.node.storage.disk.Disk;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.apache.lucene.index.FilterMergePolicy;
import org.apache.lucene.index.MergePolicy;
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
 * and join the others once {@link #settled} is called. From then on {@code forceMergeDeletes} <em>compacts</em> the core.
 */
public final class SettlingPolicy extends FilterMergePolicy {
    /** In a commit's user data: the segments that are numbered below this were inherited. */
    private static final String INHERITED_BELOW = "cleave.inherited";

    /** In a commit's user data: whether the inherited segments had documents from outside the core's range. */
    private static final String MASKED = "cleave.masked";

    private static final double TOLERATED_DELETES = 0.05;
    private static final MergePolicy SEARCHED_TIERS = tiersOf(8);
    private static final MergePolicy RESTING_TIERS = tiersOf(32);
    private static final MergePolicy CROWDED_TIERS = new TieredMergePolicy().setSegmentsPerTier(2);
    private static final int FEWEST_COMPACTED = 3;

    private final Disk disk;
    private final OpenSegments open;
    private final LongSupplier mostMerged;
    private final double toleratedDeletes;
    private volatile long inheritedBelow;
    private volatile boolean lacksRoom;
    private volatile boolean resting;

    static final class SettlingMerge extends OneMerge {
        SettlingMerge(List<SegmentCommitInfo> segments) {
            super(segments);
        }
    }

    public SettlingPolicy(Map<String, String> commitData, Disk disk, OpenSegments open, LongSupplier mostMerged) {
        super(new TieredMergePolicy());
        this.disk = disk;
        this.open = open;
        this.mostMerged = mostMerged;
        inheritedBelow = inheritedBelow(commitData);
        toleratedDeletes = toleratedDeletes(commitData);
    }

    /** Masked documents count in term statistics, so every one must go for scores to be as they were. */
    private static double toleratedDeletes(Map<String, String> commitData) {
        return Boolean.parseBoolean(commitData.get(MASKED)) ? 0 : TOLERATED_DELETES;
    }

    private static MergePolicy tiersOf(int segments) {
        return new TieredMergePolicy().setSegmentsPerTier(segments).setMaxMergeAtOnce(segments);
    }

    private static long inheritedBelow(Map<String, String> commitData) {
        return Long.parseLong(commitData.getOrDefault(INHERITED_BELOW, "0"));
    }

    /** The user data that marks this many segments, the first that an index ever had, as inherited. */
    public static Map<String, String> inheriting(int segments, boolean masked) {
        return Map.of(INHERITED_BELOW, Integer.toString(segments), MASKED, Boolean.toString(masked));
    }

    /** Whether any of these segments still holds documents from outside the core's range, or many deleted ones. */
    public static boolean needsSettling(SegmentInfos segments) {
        long inheritedBelow = inheritedBelow(segments.getUserData());
        return segments.asList().stream()
                .anyMatch(segment -> isUnsettled(
                        segment, segment.getDelCount(), inheritedBelow, toleratedDeletes(segments.getUserData())));
    }

    public boolean holdsInherited() {
        return inheritedBelow > 0;
    }

    /** Whether the last group was put off because the disk could not spare its size. */
    public boolean lacksRoom() {
        return lacksRoom;
    }

    /** While nobody searches, more segments cost little, and wider tiers rewrite each document less often. */
    public void setResting(boolean resting) {
        this.resting = resting;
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

    private static boolean isUnsettled(SegmentCommitInfo segment, int deleted, long inheritedBelow, double tolerated) {
        return isInherited(segment, inheritedBelow) && deleted > tolerated * segment.info.maxDoc();
    }

    @Override
    public @Nullable MergeSpecification findMerges(MergeTrigger trigger, SegmentInfos segments, MergeContext context)
            throws IOException {
        SegmentInfos own = new SegmentInfos(segments.getIndexCreatedVersionMajor());
        long most = mostMerged.getAsLong();
        segments.asList().stream()
                .filter(segment -> !isInherited(segment, inheritedBelow) && live(segment) <= most / 2)
                .forEach(own::add);
        MergeSpecification wanted = (open.areCrowded() ? CROWDED_TIERS : resting ? RESTING_TIERS : SEARCHED_TIERS)
                .findMerges(trigger, own, context);
        if (wanted == null) {
            return null;
        }
        // A merge that met a full disk would fail the core.
        MergeSpecification fitting = new MergeSpecification();
        long spare = disk.spareBytes();
        for (OneMerge whole : wanted.merges) {
            OneMerge merge = new OneMerge(within(most, whole.segments));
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
        List<SegmentCommitInfo> idle = new ArrayList<>(segments.asList());
        idle.removeAll(context.getMergingSegments());
        long most = mostMerged.getAsLong();
        if (!holdsInherited()) {
            idle.removeIf(segment -> live(segment) > most / 2);
        }
        List<SegmentCommitInfo> group =
                within(most, holdsInherited() ? toSettle(idle, context) : toCompact(idle, context));
        long bytes = 0;
        for (SegmentCommitInfo segment : group) {
            bytes += size(segment, context);
        }
        lacksRoom = !group.isEmpty() && bytes > disk.spareBytes();
        if (group.isEmpty() || lacksRoom) {
            return null;
        }
        MergeSpecification specification = new MergeSpecification();
        specification.add(new SettlingMerge(group));
        return specification;
    }

    private static long live(SegmentCommitInfo segment) {
        return (long) segment.info.maxDoc() - segment.getDelCount();
    }

    /** The first segments that together have at most this many documents, and one in any case. */
    static List<SegmentCommitInfo> within(long most, List<SegmentCommitInfo> segments) {
        int count = 0;
        for (long documents = 0; count < segments.size(); count++) {
            documents += live(segments.get(count));
            if (documents > most && count > 0) {
                break;
            }
        }
        return segments.subList(0, count);
    }

    /** What part of the heap's room for a graph a merge takes, from 0 to 1. */
    double graphShare(OneMerge merge) {
        return Math.min(
                1, merge.segments.stream().mapToLong(SettlingPolicy::live).sum() / (double) mostMerged.getAsLong());
    }

    /** Cores that share files take turns, a group each, so settling needs little disk beyond what it frees. */
    private long largestGroup() {
        return disk.reserveBytes() / 2;
    }

    private List<SegmentCommitInfo> toSettle(List<SegmentCommitInfo> idle, MergeContext context) throws IOException {
        List<SegmentCommitInfo> group = new ArrayList<>();
        long bytes = 0;
        for (SegmentCommitInfo segment : idle) {
            long liveBytes = size(segment, context);
            if (isUnsettled(segment, context.numDeletesToMerge(segment), inheritedBelow, toleratedDeletes)
                    && (group.isEmpty() || bytes + liveBytes <= largestGroup())) {
                group.add(segment);
                bytes += liveBytes;
            }
        }
        return group;
    }

    private List<SegmentCommitInfo> toCompact(List<SegmentCommitInfo> idle, MergeContext context) throws IOException {
        Map<SegmentCommitInfo, Long> sizes = new HashMap<>();
        for (SegmentCommitInfo segment : idle) {
            sizes.put(segment, size(segment, context));
        }
        idle.sort(Comparator.comparing(sizes::get));
        return idle.subList(0, compactable(idle.stream().mapToLong(sizes::get).toArray(), largestGroup()));
    }

    /**
     * How many of the smallest segments to merge: as many as leave each in a segment of at least twice its size. So however
     * writes and pauses alternate, a document is rewritten only once for each doubling.
     */
    static int compactable(long[] ascendingSizes, long largestGroup) {
        int count = 0;
        long smaller = 0;
        for (int next = 0; next < ascendingSizes.length && smaller + ascendingSizes[next] <= largestGroup; next++) {
            if (ascendingSizes[next] <= smaller && next + 1 >= FEWEST_COMPACTED) {
                count = next + 1;
            }
            smaller += ascendingSizes[next];
        }
        return count;
    }
}
