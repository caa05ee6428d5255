package io.cleave.node.rest.server;

import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.memory.MemoryAccount;
import io.cleave.model.access.Identity;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.access.Gate;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Method;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.netty.handler.codec.http.HttpHeaderNames;
import io.netty.handler.codec.http.HttpRequest;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes an admitted request to its handler, on the request's own thread. */
final class Dispatcher {
    private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
    private static final String NO_ROUTE = "none";

    private final Routes routes = new Routes();

    private final Gate gate;
    private final MeterRegistry meters;
    private final Map<RouteStatus, Timer> timers = new ConcurrentHashMap<>();

    private record RouteStatus(String route, int status) {}

    Dispatcher(List<Endpoints> endpoints, Gate gate, MeterRegistry meters) {
        this.gate = gate;
        this.meters = meters;
        endpoints.forEach(each -> each.addTo(routes));
        routes.add(Need.ADMINISTER, _ -> this::listRoutes, "GET /_security/routes");
    }

    private Response listRoutes() {
        return Response.of(routes.all().stream()
                .sorted(Comparator.comparing(Routes.Route::pattern).thenComparing(Routes.Route::method))
                .map(route -> Map.of(
                        "method", route.method(),
                        "path", route.pattern(),
                        "privilege",
                                route.need() == Need.NONE
                                        ? "none"
                                        : route.need().privilege().label()))
                .toList());
    }

    /** Only a probe is admitted without an identity. */
    Response serve(HttpRequest head, @Nullable Identity identity, String client, Body body) {
        boolean changes = false;
        boolean partlyRefused = false;
        long start = System.nanoTime();
        String pattern = NO_ROUTE;
        Presentation presentation = Presentation.PLAIN;
        Response response;
        try {
            Address address = Address.parse(head.uri());
            Method method = method(head);
            Routes.Route route = routes.find(method, address.path());
            pattern = route.pattern();
            changes = isChange(method, route);
            Caller caller =
                    identity == null || route.need() == Need.NONE ? Caller.current() : admit(identity, route.need());
            if (body.bytes().length > 0 && Admission.isZipped(head)) {
                body.unzip();
            }
            Request request = new Request(
                    method,
                    address.path(),
                    route.variables(),
                    address.parameters(),
                    body.bytes(),
                    head.headers().get(HttpHeaderNames.ACCEPT, ""));
            presentation = Presentation.of(request);
            response = presentation.apply(caller.run(() -> {
                Handler.Work work = route.handler().prepare(request);
                request.requireFullyRead();
                return route.need() == Need.READ ? gate.rates().reading(caller, work::run) : work.run();
            }));
            partlyRefused = caller.wasRefused();
        } catch (Throwable thrown) {
            CleaveException failure = Errors.classify(thrown);
            Presentation unfiltered = presentation.unfiltered();
            if (failure.code() == ErrorCode.INTERNAL) {
                LOG.error("{} {} failed", head.method(), pattern, thrown);
            }
            response = MemoryAccount.UNMETERED
                    .run(() -> unfiltered.apply(Response.failure(failure)))
                    .retryAfter(failure.retryAfterSeconds());
        }
        if (identity != null && (response.status() == ErrorCode.FORBIDDEN.status() || (partlyRefused && !changes))) {
            gate.audit().refused(identity.label(), client, Admission.describe(head), response.status());
        } else if (identity != null && changes) {
            gate.audit().changed(identity.label(), client, Admission.describe(head), response.status());
        }
        timer(pattern, response).record(System.nanoTime() - start, TimeUnit.NANOSECONDS);
        return response;
    }

    /** Whether it changes anything but documents. A refresh changes nothing, and some programs send one for each write. */
    private static boolean isChange(Method method, Routes.Route route) {
        return method != Method.GET
                && method != Method.HEAD
                && (route.need() == Need.ADMINISTER || route.need() == Need.MANAGE || route.need() == Need.ANY)
                && !route.pattern().endsWith("/_refresh");
    }

    /** Answers a request that was not admitted. */
    Response refuse(CleaveException refusal) {
        Response response = Response.failure(refusal);
        timer(NO_ROUTE, response).record(Duration.ZERO);
        return response;
    }

    private static Method method(HttpRequest head) {
        try {
            return Method.valueOf(head.method().name());
        } catch (IllegalArgumentException _) {
            throw new CleaveException(
                    ErrorCode.METHOD_NOT_ALLOWED, "the method [%s] is not supported".formatted(head.method()));
        }
    }

    private Timer timer(String route, Response response) {
        return timers.computeIfAbsent(
                new RouteStatus(route, response.status()),
                outcome -> meters.timer(
                        "cleave.http.requests", "route", outcome.route, "status", Integer.toString(outcome.status)));
    }

    private Caller admit(Identity identity, Need need) {
        return gate.admit(identity, need.privilege(), need.onNames());
    }
}
