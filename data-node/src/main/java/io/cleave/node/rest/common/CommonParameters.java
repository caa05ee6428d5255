package io.cleave.node.rest.common;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.node.cluster.topology.Rerouting;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.documents.WriteOptions;
import io.cleave.node.coordination.names.IndexOptions;
import io.cleave.node.rest.http.Request;
import io.cleave.node.storage.document.Visibility;
import java.time.Duration;
import java.util.stream.Stream;

/** Reads the URL parameters that endpoints of several features share. */
public final class CommonParameters {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofSeconds(30);

    private CommonParameters() {}

    /** Reads {@code ignore_unavailable}, {@code allow_no_indices} and {@code expand_wildcards}. */
    public static IndexOptions indexOptions(Request request) {
        return indexOptions(request, IndexOptions.DEFAULT);
    }

    public static IndexOptions indexOptions(Request request, IndexOptions defaults) {
        return new IndexOptions(
                        request.flag("ignore_unavailable", defaults.ignoreUnavailable()),
                        request.flag("allow_no_indices", defaults.allowNoIndices()),
                        defaults.expandOpen(),
                        defaults.expandHidden(),
                        defaults.expandClosed())
                .expanding(request.list("expand_wildcards"));
    }

    public static ActiveCopies activeCopies(Request request, int fallback) {
        if ("all".equals(request.string("wait_for_active_shards"))) {
            return ActiveCopies.ALL;
        }
        int count = request.integer("wait_for_active_shards", fallback);
        if (count < 0) {
            throw Errors.illegalArgument("[wait_for_active_shards] must be [all] or a number that is not negative");
        }
        return new ActiveCopies(count);
    }

    public static WriteOptions writeOptions(Request request) {
        // No error quotes a document that could not be parsed.
        request.flag("include_source_on_error", false);
        String refresh = request.string("refresh", "false");
        Visibility visibility = switch (refresh) {
            case "false" -> Visibility.LATER;
            case "", "true" -> Visibility.REFRESH;
            case "wait_for" -> Visibility.AWAIT_REFRESH;
            default -> throw Errors.illegalArgument("Unknown value for refresh: [%s].".formatted(refresh));
        };
        return new WriteOptions(visibility, activeCopies(request, 1), request.deadline(Rerouting.PATIENCE));
    }

    /** Reads the parameters that say where to read the cluster's state. Every node holds it, so none matters. */
    public static void readLocally(Request request) {
        request.flag("local", true);
        request.time("master_timeout", DEFAULT_TIMEOUT);
        request.time("cluster_manager_timeout", DEFAULT_TIMEOUT);
    }

    /** Reads {@code timeout}, and {@code master_timeout} under both its names. The shortest that is given counts. */
    public static Deadline changeDeadline(Request request) {
        readLocally(request);
        return Stream.of("timeout", "master_timeout", "cluster_manager_timeout")
                .filter(name -> request.string(name) != null)
                .map(name -> request.time(name, DEFAULT_TIMEOUT))
                .map(wait -> wait.isNegative() ? Deadline.NEVER : Deadline.after(wait))
                .reduce(Deadline::orEarlier)
                .orElseGet(() -> Deadline.after(DEFAULT_TIMEOUT));
    }

    /** Reads {@code requests_per_second}, which is -1 for no limit. */
    public static double perSecond(Request request) {
        String text = request.string("requests_per_second", "-1");
        if (!text.matches("-1(\\.0+)?|\\d{1,12}(\\.\\d{1,3})?") || Double.parseDouble(text) == 0) {
            throw Errors.illegalArgument(
                    "[requests_per_second] must be a number above 0, or -1 for no limit, not [%s]".formatted(text));
        }
        return Double.parseDouble(text);
    }
}
