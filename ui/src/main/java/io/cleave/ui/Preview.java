package io.cleave.ui;

import io.cleave.model.access.Hashes;
import io.cleave.model.control.CoreReport;
import io.cleave.model.hash.HashRange;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The Rebalance API's answer to a dry run. */
public record Preview(
        int moves, long bytesToSend, Map<String, Long> peakDiskBytes, List<Change> collections, List<String> waiting) {
    public record Change(
            String collection, List<OperationRow.Step> moves, long bytesToSend, List<Place> before, List<Place> after) {
        public Picture pictureBefore() {
            return picture(before, after);
        }

        public Picture pictureAfter() {
            return picture(after, before);
        }

        /** Copies that the other layout lacks are marked as coming or going. */
        private Picture picture(List<Place> shown, List<Place> other) {
            CoreRow.Condition changed = shown.equals(after) ? CoreRow.Condition.ARRIVING : CoreRow.Condition.LEAVING;
            Map<String, List<String>> otherNodes = new HashMap<>();
            other.forEach(place -> otherNodes.put(place.range, place.nodes()));
            List<CoreRow> cores = new ArrayList<>();
            for (Place place : shown) {
                for (String node : place.nodes()) {
                    boolean stays =
                            otherNodes.getOrDefault(place.range, List.of()).contains(node);
                    cores.add(new CoreRow(
                            place.shard,
                            place.hashes(),
                            node,
                            node.equals(place.primary),
                            stays ? CoreRow.Condition.ACTIVE : changed,
                            CoreReport.Size.EMPTY,
                            null));
                }
            }
            return Picture.of(
                    cores, otherNodes.values().stream().flatMap(List::stream).toList());
        }
    }

    public record Place(int shard, String range, String primary, List<String> replicas) {
        List<String> nodes() {
            return Stream.concat(Stream.of(primary), replicas.stream()).toList();
        }

        HashRange hashes() {
            return HashRange.parse(range);
        }
    }

    /** The first of the collections that would change. */
    public Slice<Change> changes() {
        return Slice.of(
                collections.stream()
                        .filter(change -> change.bytesToSend > 0 || !change.before.equals(change.after))
                        .toList(),
                0,
                10);
    }

    /** Stays the same for as long as the same collections would get the same shards and moves. */
    public String fingerprint() {
        return Hashes.digest(collections.stream()
                .map(change -> change.collection + change.after.size() + change.moves)
                .toList()
                .toString());
    }

    public long peakDisk() {
        return peakDiskBytes.values().stream().mapToLong(Long::longValue).max().orElse(0);
    }
}
