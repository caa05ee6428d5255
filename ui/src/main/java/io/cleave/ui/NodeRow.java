package io.cleave.ui;

/** A node. The disk's sizes are zero until it has reported them. */
public record NodeRow(
        String name,
        String address,
        String zone,
        boolean live,
        boolean drained,
        boolean coresAreMoving,
        boolean holdsData,
        boolean shortOfDisk,
        int cores,
        int primaries,
        long freeBytes,
        long totalBytes) {
    public String state() {
        if (!live) {
            return "down";
        }
        if (drained) {
            return cores == 0 ? "drained" : coresAreMoving ? "draining" : "partly drained";
        }
        return shortOfDisk ? "disk full" : "live";
    }

    public String tone() {
        return !live ? "red" : shortOfDisk ? "yellow" : drained ? "grey" : "green";
    }

    public int diskPercent() {
        return totalBytes == 0 ? 0 : (int) Math.round(100.0 * (totalBytes - freeBytes) / totalBytes);
    }
}
