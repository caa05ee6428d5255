package io.cleave.node.rest.tasks;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Node;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.cluster.transport.Action;
import io.cleave.node.cluster.transport.JsonCodec;
import io.cleave.node.cluster.transport.Transport;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.names.Patterns;
import io.cleave.node.coordination.tasks.Task;
import io.cleave.node.coordination.tasks.Tasks;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.rest.status.Table;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/** Lists, follows and cancels the tasks of every node. */
@Component
final class TaskEndpoints implements Endpoints {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Action<Question, Reply> GET =
            new Action<>("tasks/get", JsonCodec.of(Question.class), JsonCodec.of(Reply.class));
    private static final Action<Question, Reply> LIST =
            new Action<>("tasks/list", JsonCodec.of(Question.class), JsonCodec.of(Reply.class));

    private final Topologies topologies;
    private final Transport transport;

    /** About the task with an id or, without one, the running tasks whose actions match; of the owner, if there is one. */
    record Question(
            @Nullable String id,
            List<String> actions,
            boolean cancel,
            long waitMillis,
            @Nullable Double perSecond,
            @Nullable String owner) {
        /** Anyone may follow and cancel a task of their own. */
        Question(@Nullable String id, List<String> actions, boolean cancel, long waitMillis) {
            this(
                    id,
                    actions,
                    cancel,
                    waitMillis,
                    null,
                    Caller.current().administers()
                            ? null
                            : Caller.current().identity().label());
        }

        Question rethrottling(double rate) {
            return new Question(id, actions, cancel, waitMillis, rate, owner);
        }

        Task task(Tasks tasks) {
            Task task = tasks.get(requireNonNull(id));
            if (!task.isVisibleTo(owner)) {
                throw Tasks.notFound(id);
            }
            return task;
        }
    }

    record Reply(Map<String, Object> json) {}

    private enum Grouping {
        NODES,
        PARENTS,
        NONE
    }

    TaskEndpoints(Topologies topologies, Transport transport, Tasks tasks) {
        this.topologies = topologies;
        this.transport = transport;
        transport.serve(
                GET, (question, _) -> new Reply(question.task(tasks).report(Duration.ofMillis(question.waitMillis))));
        transport.serve(LIST, (question, _) -> {
            List<Task> chosen = question.id != null
                    ? List.of(question.task(tasks))
                    : tasks.running()
                            .filter(task -> task.isVisibleTo(question.owner))
                            .filter(task -> new Patterns(question.actions).select(task.action()))
                            .toList();
            Double rate = question.perSecond;
            if (rate != null) {
                chosen.forEach(task -> task.rethrottle(rate));
            }
            if (question.cancel) {
                chosen.forEach(Task::cancel);
            }
            Deadline deadline = Deadline.after(Duration.ofMillis(question.waitMillis));
            Map<String, Object> infos = new TreeMap<>();
            for (Task task : chosen) {
                infos.put(
                        task.id(),
                        awaited(task.report(deadline.remaining()), question).get("task"));
            }
            return new Reply(infos);
        });
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.ANY, this::get, "GET /_tasks/{id}")
                .add(Need.ANY, request -> list(request, false), "GET /_tasks")
                .add(
                        Need.WRITE,
                        this::rethrottle,
                        "POST /_reindex/{id}/_rethrottle",
                        "POST /_update_by_query/{id}/_rethrottle",
                        "POST /_delete_by_query/{id}/_rethrottle")
                .add(Need.ANY, this::table, "GET /_cat/tasks")
                .add(Need.ANY, request -> list(request, true), "POST /_tasks/_cancel", "POST /_tasks/{id}/_cancel");
    }

    private Handler.Work get(Request request) {
        String id = request.variable("id");
        Question question = new Question(id, List.of(), false, waitMillis(request));
        return () -> Response.of(awaited(ask(nodeOf(id), GET, question), question));
    }

    private static Map<String, Object> awaited(Map<String, Object> report, Question question) {
        if (question.waitMillis > 0 && !(report.get("completed") instanceof Boolean completed && completed)) {
            throw new CleaveException(ErrorCode.TIMEOUT, "Timed out waiting for the completion of the task");
        }
        return report;
    }

    private Handler.Work list(Request request, boolean cancel) {
        String id = request.optionalVariable("id");
        Question question =
                new Question(id, Patterns.of(request.string("actions")).parts(), cancel, waitMillis(request));
        Patterns nodeNames = Patterns.of(id == null ? request.string("nodes") : nodeOf(id));
        Grouping grouping = request.choice("group_by", Grouping.NODES);
        // A task is always shown in full.
        request.flag("detailed", true);
        return () -> {
            Map<String, Object> byNode = new TreeMap<>();
            Map<String, Object> all = new TreeMap<>();
            for (Node node : topologies.current().nodes().values()) {
                Map<String, Object> found = nodeNames.select(node.name()) && (node.live() || id != null)
                        ? ask(node.name(), LIST, question)
                        : Map.of();
                all.putAll(found);
                if (!found.isEmpty()) {
                    byNode.put(node.name(), Map.of("name", node.name(), "host", node.host(), "tasks", found));
                }
            }
            return Response.of(
                    switch (grouping) {
                        case NODES -> Map.of("nodes", byNode);
                        case PARENTS -> Map.of("tasks", all);
                        case NONE -> Map.of("tasks", all.values());
                    });
        };
    }

    private Handler.Work rethrottle(Request request) {
        String id = request.variable("id");
        if (!request.has("requests_per_second")) {
            throw Errors.invalid("[requests_per_second] is required");
        }
        Question question = new Question(id, List.of(), false, 0).rethrottling(CommonParameters.perSecond(request));
        return () -> {
            String node = nodeOf(id);
            return Response.of(Map.of("nodes", Map.of(node, Map.of("name", node, "tasks", ask(node, LIST, question)))));
        };
    }

    private Handler.Work table(Request request) {
        Question question =
                new Question(null, Patterns.of(request.string("actions")).parts(), false, 0);
        Patterns nodeNames = Patterns.of(request.string("nodes"));
        Table<Map<?, ?>> table = new Table<Map<?, ?>>()
                .column("action,ac", "what it does", task -> task.get("action"))
                .column("task_id,ti", "its id", task -> task.get("node") + ":" + task.get("id"))
                .column("type,ty", "its type", task -> task.get("type"))
                .column("start_time,start", "in milliseconds since 1970", task -> task.get("start_time_in_millis"))
                .column(
                        "running_time,time",
                        "so far",
                        task -> new Table.Millis(TimeUnit.NANOSECONDS.toMillis(
                                ((Number) requireNonNull(task.get("running_time_in_nanos"))).longValue())))
                .column("node,n", "where it runs", task -> task.get("node"));
        (request.flag("detailed", false) ? table : table.onRequest())
                .column("description,desc", "what it works on", task -> task.get("description"));
        return table.serve(
                request,
                () -> topologies.current().nodes().values().stream()
                        .filter(node -> node.live() && nodeNames.select(node.name()))
                        .flatMap(node -> ask(node.name(), LIST, question).values().stream())
                        .<Map<?, ?>>map(task -> (Map<?, ?>) task)
                        .toList());
    }

    private static long waitMillis(Request request) {
        Deadline deadline = request.deadline(TIMEOUT);
        return request.flag("wait_for_completion", false) ? deadline.remaining().toMillis() + 1 : 0;
    }

    private String nodeOf(String id) {
        String node = id.substring(0, Math.max(0, id.lastIndexOf(':')));
        if (!topologies.current().nodes().containsKey(node)) {
            throw Tasks.notFound(id);
        }
        return node;
    }

    private Map<String, Object> ask(String node, Action<Question, Reply> action, Question question) {
        return transport.call(node, action, question, TIMEOUT.plusMillis(question.waitMillis)).json;
    }
}
