package io.cleave.node.rest.security;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Json;
import io.cleave.model.access.Directory;
import io.cleave.model.control.Edit;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Commits a change to the directory, and has every live node see it before it is acknowledged. */
@Component
final class Changes {
    private static final String NAME = "[A-Za-z0-9][\\w.@+-]{0,127}";

    private final Catalog catalog;

    Changes(Catalog catalog) {
        this.catalog = catalog;
    }

    /** The edits to make, and what to answer once they are made. */
    record Change(List<Edit> edits, Response answer) {}

    Handler.Work work(Request request, Function<Directory, Change> plan) {
        // A change is always visible by the time it is acknowledged, whatever this asks.
        request.string("refresh");
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            AtomicReference<Change> last = new AtomicReference<>();
            catalog.commit(
                    topology -> {
                        Change change = plan.apply(Directory.of(topology));
                        last.set(change);
                        return change.edits;
                    },
                    deadline);
            catalog.spread(deadline);
            return requireNonNull(last.get()).answer;
        };
    }

    static String checkName(String kind, String name) {
        if (!name.matches(NAME)) {
            throw Errors.invalid(
                    "a %s's name is 1 to 128 letters, digits or any of _ . @ + -, and starts with a letter or digit"
                            .formatted(kind));
        }
        return name;
    }

    /** Every node holds the whole directory, so the free-form parts of an entry are kept small. */
    static Map<String, Object> checkSize(Map<String, Object> entry) {
        int limit = 32 << 10;
        if (Json.write(json -> json.writePOJO(entry)).length > limit) {
            throw Errors.invalid("a user, role, role mapping or API key may take at most %d bytes".formatted(limit));
        }
        return entry;
    }

    /** The named ones, as an object by name; 404 if names were given and none exists. */
    static <T> Response show(Map<String, T> all, @Nullable String names, Function<T, Object> json) {
        Map<String, Object> shown = new TreeMap<>();
        Patterns wanted = Patterns.of(names);
        all.forEach((name, value) -> {
            if (wanted.select(name)) {
                shown.put(name, json.apply(value));
            }
        });
        return Response.of(shown.isEmpty() ? 404 : 200, shown);
    }

    static Response found(boolean found) {
        return Response.of(found ? 200 : 404, Map.of("found", found));
    }
}
