package io.cleave.ui;

import io.cleave.model.control.CoreReport;
import io.cleave.model.hash.HashRange;
import io.cleave.model.units.ByteSize;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One copy of a shard.
 *
 * @param shard its number; -1 while it is being built or retired
 */
public record CoreRow(
        int shard,
        HashRange range,
        String node,
        boolean primary,
        Condition condition,
        CoreReport.Size size,
        @Nullable String failure) {
    public enum Condition {
        ACTIVE("active"),
        SETTLING("active"),
        BUILDING("moving"),
        ARRIVING("moving"),
        LEAVING("leaving"),
        RETIRED("leaving"),
        RECOVERING("yellow"),
        FAILED("red"),
        DOWN("red");

        private final String tone;

        Condition(String tone) {
            this.tone = tone;
        }

        public String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        public String tone() {
            return tone;
        }
    }

    public String label() {
        return shard >= 0 ? Integer.toString(shard) : condition == Condition.RETIRED ? "−" : "+";
    }

    public String description() {
        return "%s of %s, %s, %s"
                .formatted(
                        primary ? "Primary" : "Replica",
                        shard < 0 ? range : "shard " + shard,
                        condition.label(),
                        ByteSize.format(size.bytes()));
    }
}
