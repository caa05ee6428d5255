package io.cleave.ui;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** An operation, as the Rebalance API answers. */
public record OperationRow(
        String id,
        String kind,
        String state,
        @Nullable String reason,
        @Nullable String requester,
        @Nullable String request,
        Instant submitted,
        @Nullable Instant ended,
        int percent,
        long bytesToSend,
        List<Part> tasks) {
    public record Part(
            String collection,
            @Nullable String asked,
            String state,
            @Nullable String step,
            @Nullable Moves moves,
            int percent,
            @Nullable Settling settling,
            @Nullable String error) {}

    public record Moves(int total, int waiting, List<Step> active) {}

    public record Step(String kind, int shard, String from, String to) {}

    public record Settling(int cores, int settledCores) {}

    public String title() {
        String verb = switch (kind) {
            case "AUTO_SHARD" -> "Reshard";
            case "SMART_MERGE_DISTRIBUTED" -> "Merge";
            case "REPLACE" -> "Drain or replace a node:";
            case "MOVEREPLICA" -> "Move cores of";
            default ->
                kind.charAt(0) + kind.substring(1).toLowerCase(Locale.ROOT).replace('_', ' ');
        };
        return verb + " " + (tasks.size() == 1 ? tasks.getFirst().collection : tasks.size() + " collections");
    }

    /** What was asked of its collections, if that was the same for all that it changes. */
    public @Nullable String asked() {
        List<String> asked = tasks.stream()
                .map(task -> Objects.toString(task.asked, ""))
                .filter(words -> !words.isEmpty())
                .distinct()
                .toList();
        return asked.size() == 1 ? asked.getFirst() : null;
    }

    /** The tasks that need attention come first. */
    public Slice<Part> parts() {
        List<String> order = List.of("failed", "running", "submitted", "cancelled", "completed");
        return Slice.of(
                tasks.stream()
                        .sorted(Comparator.comparingInt(task -> order.indexOf(task.state)))
                        .toList(),
                0,
                100);
    }
}
