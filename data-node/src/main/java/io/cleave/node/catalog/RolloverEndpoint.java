package io.cleave.node.catalog;

import io.cleave.model.control.CoreReport.Size;
import io.cleave.model.control.Edit;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import io.cleave.model.units.TimeValue;
import io.cleave.node.cluster.Topologies;
import io.cleave.node.concurrent.Deadline;
import io.cleave.node.http.BodyObject;
import io.cleave.node.http.Endpoints;
import io.cleave.node.http.Errors;
import io.cleave.node.http.Handler;
import io.cleave.node.http.Request;
import io.cleave.node.http.Response;
import io.cleave.node.http.Routes;
import io.cleave.node.names.Alias;
import io.cleave.node.names.IndexResolver;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/** Points an alias at a new collection, once its old one is old or large enough. */
@Component
final class RolloverEndpoint implements Endpoints {
    private static final Pattern NUMBERED = Pattern.compile("(.*-)(\\d{1,18})");
    private static final List<String> MEASURES =
            List.of("age", "docs", "size", "primary_shard_size", "primary_shard_docs");

    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final NodeSurvey survey;

    /** A limit on one measure. Any one maximum that is reached calls for a rollover, if every minimum is too. */
    private record Limit(boolean maximum, String measure, String text, long value) {
        String label() {
            return "[%s_%s: %s]".formatted(maximum ? "max" : "min", measure, text);
        }
    }

    RolloverEndpoint(Topologies topologies, IndexResolver resolver, Catalog catalog, NodeSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(this::rollOver, "POST /{alias}/_rollover", "POST /{alias}/_rollover/{name}");
    }

    private Handler.Work rollOver(Request request) {
        String aliasName = request.variable("alias");
        String givenName = request.optionalVariable("name");
        BodyObject body = new BodyObject("rollover", request.bodyObject());
        List<Limit> limits = readLimits(body.object("conditions"));
        Blueprint blueprint = Blueprint.readAll(body);
        boolean dryRun = request.flag("dry_run", false);
        ActiveCopies copies = ActiveCopies.of(request, 1);
        Deadline deadline = Catalog.deadline(request);
        return () -> {
            DocumentCollection old = writeAlias(topologies.current(), aliasName).collection();
            String name = givenName != null ? givenName : nextName(old.name());
            Function<Topology, List<Edit>> plan = topology -> plan(topology, aliasName, old, name, blueprint);
            // A dry run, and a run that is not due, are refused for the same reasons as a real one.
            var _ = plan.apply(topologies.current());
            NodeSurvey.Sizes sizes = survey.sizes(List.of(old));
            Predicate<Limit> reached = limit -> measure(limit.measure, old, sizes) >= limit.value;
            Map<String, Boolean> conditions = new LinkedHashMap<>();
            limits.forEach(limit -> conditions.put(limit.label(), reached.test(limit)));
            boolean due = limits.isEmpty()
                    || (limits.stream().filter(Limit::maximum).anyMatch(reached)
                            && limits.stream().filter(limit -> !limit.maximum).allMatch(reached));
            boolean rolled = due && !dryRun;
            if (rolled) {
                catalog.commit(plan, deadline);
            }
            return Response.of(new TreeMap<>(Map.of(
                    "shards_acknowledged", rolled && catalog.awaitCreated(name, copies, deadline),
                    "acknowledged", rolled && catalog.spread(deadline),
                    "old_index", old.name(),
                    "new_index", name,
                    "rolled_over", rolled,
                    "dry_run", dryRun,
                    "conditions", conditions)));
        };
    }

    private static List<Limit> readLimits(BodyObject conditions) {
        List<Limit> limits = new ArrayList<>();
        for (String bound : List.of("max", "min")) {
            for (String measure : MEASURES) {
                String key = bound + "_" + measure;
                if (!conditions.has(key)) {
                    continue;
                }
                boolean maximum = bound.equals("max");
                if (measure.endsWith("docs")) {
                    long count = conditions.number(key, 0);
                    limits.add(new Limit(maximum, measure, Long.toString(count), count));
                } else {
                    String text = conditions.string(key, "");
                    long value =
                            measure.equals("age") ? TimeValue.parse(text, key).toMillis() : ByteSize.parse(text, key);
                    limits.add(new Limit(maximum, measure, text, value));
                }
            }
        }
        conditions.requireFullyRead();
        if (!limits.isEmpty() && limits.stream().noneMatch(Limit::maximum)) {
            throw Errors.invalid("at least one max_* rollover condition must be set when using min_* conditions");
        }
        return limits;
    }

    private static long measure(String measure, DocumentCollection collection, NodeSurvey.Sizes sizes) {
        if (measure.equals("age")) {
            return System.currentTimeMillis() - IndexSettings.creationDate(collection);
        }
        LongSummaryStatistics primaries =
                sizes.measure(collection, true, measure.endsWith("docs") ? Size::documents : Size::liveBytes);
        return measure.startsWith("primary_shard") ? primaries.getMax() : primaries.getSum();
    }

    private Alias writeAlias(Topology topology, String name) {
        Alias alias = resolver.writeAlias(topology, name);
        if (alias == null) {
            throw Errors.illegalArgument("rollover target [%s] is not an alias".formatted(name));
        }
        return alias;
    }

    private static String nextName(String name) {
        Matcher numbered = NUMBERED.matcher(name);
        if (!numbered.matches()) {
            throw Errors.illegalArgument("index name [%s] does not match pattern '^.*-\\d+$'".formatted(name));
        }
        return numbered.group(1) + String.format(Locale.ROOT, "%06d", Long.parseLong(numbered.group(2)) + 1);
    }

    private List<Edit> plan(
            Topology topology, String aliasName, DocumentCollection old, String name, Blueprint blueprint) {
        AliasChanges changes = catalog.planCreation(topology, name, blueprint);
        Alias alias = writeAlias(topology, aliasName);
        if (!alias.collection().id().equals(old.id())) {
            throw new CleaveException(ErrorCode.CONCURRENT_EDIT, "[%s] was just rolled over".formatted(aliasName));
        }
        changes.add(name, aliasName, alias.body());
        if (alias.isWriteIndex()) {
            Map<String, Object> forReading = new TreeMap<>(alias.body());
            forReading.put(Alias.WRITE_INDEX, false);
            changes.add(old.name(), aliasName, forReading);
        } else {
            changes.remove(old.name(), aliasName::equals);
        }
        return changes.edits();
    }
}
