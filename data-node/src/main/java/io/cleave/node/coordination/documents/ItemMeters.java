package io.cleave.node.coordination.documents;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import org.springframework.stereotype.Component;

/** Counts writes one by one, since a bulk answers 200 even if all of its items fail. */
@Component
final class ItemMeters {
    private static final String NAME = "cleave.write.items";

    private final Counter done;
    private final Counter invalid;
    private final Counter failed;

    ItemMeters(MeterRegistry meters) {
        done = meters.counter(NAME, "outcome", "done");
        invalid = meters.counter(NAME, "outcome", "invalid");
        failed = meters.counter(NAME, "outcome", "failed");
    }

    void count(List<ItemResult> outcomes) {
        int succeeded = 0;
        for (ItemResult outcome : outcomes) {
            if (!(outcome instanceof ItemResult.Failed)) {
                succeeded++;
            } else if (outcome.status() >= 500 || outcome.status() == 429) {
                failed.increment();
            } else {
                invalid.increment();
            }
        }
        done.increment(succeeded);
    }
}
