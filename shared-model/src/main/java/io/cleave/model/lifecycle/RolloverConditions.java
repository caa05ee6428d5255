package io.cleave.model.lifecycle;

import io.cleave.model.control.CoreReport;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.units.ByteSize;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.Stream;

/** When a collection is rolled over: once any one maximum is reached, if every minimum is too. */
public record RolloverConditions(List<Limit> limits) {
    /** Sizes and counts are those of the primaries. */
    public enum Measure {
        AGE,
        DOCS,
        SIZE,
        PRIMARY_SHARD_SIZE,
        PRIMARY_SHARD_DOCS
    }

    /** A limit on one measure, in milliseconds, documents or bytes. Its label is what Elasticsearch calls it. */
    public record Limit(boolean maximum, Measure measure, long value, String label) {
        public boolean isReached(Duration age, List<CoreReport.Size> shards) {
            LongSummaryStatistics documents =
                    shards.stream().mapToLong(CoreReport.Size::documents).summaryStatistics();
            LongSummaryStatistics bytes =
                    shards.stream().mapToLong(CoreReport.Size::liveBytes).summaryStatistics();
            return value
                    <= switch (measure) {
                        case AGE -> age.toMillis();
                        case DOCS -> documents.getSum();
                        case SIZE -> bytes.getSum();
                        case PRIMARY_SHARD_SIZE -> bytes.getMax();
                        case PRIMARY_SHARD_DOCS -> documents.getMax();
                    };
        }
    }

    public static RolloverConditions parse(Map<String, Object> json) {
        return read(new Members("conditions", json));
    }

    static RolloverConditions read(Members given) {
        List<Limit> limits = new ArrayList<>();
        for (String bound : List.of("max", "min")) {
            for (Measure measure : Measure.values()) {
                String key = bound + "_" + measure.name().toLowerCase(Locale.ROOT);
                if (given.has(key)) {
                    String text = given.text(key, "");
                    Members one = new Members("conditions", Map.of(key, text));
                    long value = switch (measure) {
                        case AGE -> one.time(key).toMillis();
                        case DOCS, PRIMARY_SHARD_DOCS -> one.number(key, 0, Long.MAX_VALUE);
                        case SIZE, PRIMARY_SHARD_SIZE -> ByteSize.parse(text, key);
                    };
                    limits.add(new Limit(bound.equals("max"), measure, value, "[%s: %s]".formatted(key, text)));
                }
            }
        }
        given.done();
        if (!limits.isEmpty() && limits.stream().noneMatch(Limit::maximum)) {
            throw new CleaveException(
                    ErrorCode.ACTION_REQUEST_VALIDATION,
                    "Validation Failed: 1: at least one max_* rollover condition must be set when using min_* conditions;");
        }
        return new RolloverConditions(limits);
    }

    /** Without limits, a rollover is always due. */
    public boolean areMet(Duration age, List<CoreReport.Size> shards) {
        return limits.isEmpty()
                || (limits.stream().anyMatch(limit -> limit.maximum && limit.isReached(age, shards))
                        && limits.stream().allMatch(limit -> limit.maximum || limit.isReached(age, shards)));
    }

    /** As a policy reads them: an empty collection stays, unless a minimum of documents says otherwise. */
    RolloverConditions sparingTheEmpty() {
        if (limits.stream()
                .anyMatch(limit -> !limit.maximum && limit.measure.name().endsWith("DOCS"))) {
            return this;
        }
        Limit some = new Limit(false, Measure.DOCS, 1, "[min_docs: 1]");
        return new RolloverConditions(
                Stream.concat(limits.stream(), Stream.of(some)).toList());
    }
}
