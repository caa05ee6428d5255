package io.cleave.control.operation;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cleave.control.placement.AllocationStrategy;
import org.jspecify.annotations.Nullable;

/** What a task is to do. It is planned when its turn comes, against the layout of that moment. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "goal")
public sealed interface Goal {
    record Shards(int count, @Nullable AllocationStrategy strategy) implements Goal {}
}
