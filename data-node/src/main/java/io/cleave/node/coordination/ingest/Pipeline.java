package io.cleave.node.coordination.ingest;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A compiled pipeline. */
public record Pipeline(String id, List<Step> steps, List<Step> onFailure) {
    private static final int MAX_STEPS = 1000;

    /** A processor, and what to do if it fails. */
    public record Step(
            String type, @Nullable String tag, Processor processor, boolean ignoresFailure, List<Step> onFailure) {}

    /** Hears of each step that has run. */
    @FunctionalInterface
    public interface Observer {
        Observer NONE = (_, _) -> {};

        void ran(Step step, @Nullable CleaveException failure);
    }

    private record Fault(Step step, CleaveException failure) {}

    public static Pipeline parse(String id, Object json) {
        Options options = new Options("pipeline", json, ErrorCode.PARSE);
        AtomicInteger count = new AtomicInteger();
        Pipeline pipeline = new Pipeline(
                id,
                steps(Options.asList(options.required("processors")), count),
                steps(options.list("on_failure"), count));
        options.acceptHints("description", "version", "_meta", "deprecated");
        options.done();
        return pipeline;
    }

    private static List<Step> steps(List<Object> json, AtomicInteger count) {
        List<Step> steps = new ArrayList<>();
        for (Object element : json) {
            if (count.incrementAndGet() > MAX_STEPS) {
                throw Options.illegal("a pipeline may have at most %d processors".formatted(MAX_STEPS));
            }
            Options typed = new Options("processors", element, ErrorCode.PARSE);
            String type = typed.soleKey("type of processor");
            Options options = typed.object(type);
            if (options.has("if")) {
                throw options.refusal("does not support [if], which is a script; use ignore_missing or on_failure");
            }
            options.acceptHints("description");
            steps.add(new Step(
                    type,
                    options.string("tag"),
                    Processor.create(type, options),
                    options.flag("ignore_failure", false),
                    steps(options.list("on_failure"), count)));
            options.done();
        }
        return steps;
    }

    /** Throws the failure that nothing handled. */
    public void run(Event event, Observer observer) {
        event.ingest().put("pipeline", id);
        Fault fault = recover(run(steps, event, observer), onFailure, event, observer);
        event.ingest().remove("pipeline");
        if (fault != null) {
            throw fault.failure;
        }
    }

    private @Nullable Fault run(List<Step> some, Event event, Observer observer) {
        for (Step step : some) {
            CleaveException failure = attempt(step, event);
            observer.ran(step, failure);
            Fault fault = failure == null || step.ignoresFailure
                    ? null
                    : recover(new Fault(step, failure), step.onFailure, event, observer);
            if (fault != null) {
                return fault;
            }
        }
        return null;
    }

    private static @Nullable CleaveException attempt(Step step, Event event) {
        try {
            step.processor.apply(event);
            return null;
        } catch (CleaveException failure) {
            // A handler must not pass over a step that only lacked memory.
            if (MemoryAccount.isRefusal(failure)) {
                throw failure;
            }
            return failure;
        } catch (StackOverflowError _) {
            // Java's regular expressions recurse for each repetition of a group.
            return Options.illegal("[%s] nests too deeply on this document".formatted(step.type));
        }
    }

    private @Nullable Fault recover(@Nullable Fault fault, List<Step> handlers, Event event, Observer observer) {
        if (fault == null || handlers.isEmpty()) {
            return fault;
        }
        Map<String, Object> about = Map.of(
                "on_failure_message",
                fault.failure.reason(),
                "on_failure_processor_type",
                fault.step.type,
                "on_failure_processor_tag",
                requireNonNullElse(fault.step.tag, ""),
                "on_failure_pipeline",
                id);
        event.ingest().putAll(about);
        Fault next = run(handlers, event, observer);
        event.ingest().keySet().removeAll(about.keySet());
        return next;
    }
}
