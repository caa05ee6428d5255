package io.cleave.node.rest.catalog;

import io.cleave.engine.schema.mapping.AnalysisChanges;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.engine.support.json.Options;
import io.cleave.model.access.Privilege;
import io.cleave.model.control.CopyRequest;
import io.cleave.model.control.CoreReport;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import io.cleave.model.definition.SettingsChange;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.model.units.ByteSize;
import io.cleave.node.cluster.topology.ControlLink;
import io.cleave.node.cluster.topology.Topologies;
import io.cleave.node.coordination.access.Caller;
import io.cleave.node.coordination.catalog.ActiveCopies;
import io.cleave.node.coordination.catalog.AliasChanges;
import io.cleave.node.coordination.catalog.Blueprint;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.IndexSettings;
import io.cleave.node.coordination.catalog.Settings;
import io.cleave.node.coordination.names.DatedNames;
import io.cleave.node.coordination.names.IndexResolver;
import io.cleave.node.coordination.status.NodeSurvey;
import io.cleave.node.rest.common.CommonParameters;
import io.cleave.node.rest.http.Endpoints;
import io.cleave.node.rest.http.Handler;
import io.cleave.node.rest.http.Need;
import io.cleave.node.rest.http.Request;
import io.cleave.node.rest.http.Response;
import io.cleave.node.rest.http.Routes;
import io.cleave.node.storage.index.StoredSynonyms;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.stereotype.Component;

/**
 * {@code _split}, {@code _shrink} and {@code _clone}, which are all a serving copy. The source needs no write block, and the
 * counts of shards need not divide each other.
 */
@Component
final class ResizeEndpoints implements Endpoints {
    private final Topologies topologies;
    private final IndexResolver resolver;
    private final Catalog catalog;
    private final ControlLink link;
    private final NodeSurvey survey;

    private enum Kind {
        SPLIT,
        SHRINK,
        CLONE
    }

    ResizeEndpoints(
            Topologies topologies, IndexResolver resolver, Catalog catalog, ControlLink link, NodeSurvey survey) {
        this.topologies = topologies;
        this.resolver = resolver;
        this.catalog = catalog;
        this.link = link;
        this.survey = survey;
    }

    @Override
    public void addTo(Routes routes) {
        routes.add(Need.MANAGE, request -> resize(request, Kind.SPLIT), "PUT,POST /{index}/_split/{target}")
                .add(Need.MANAGE, request -> resize(request, Kind.SHRINK), "PUT,POST /{index}/_shrink/{target}")
                .add(Need.MANAGE, request -> resize(request, Kind.CLONE), "PUT,POST /{index}/_clone/{target}");
    }

    private Handler.Work resize(Request request, Kind kind) {
        String sourceName = DatedNames.resolve(request.variable("index"));
        String name = DatedNames.resolve(request.variable("target"));
        Caller caller = Caller.current();
        caller.require(Privilege.MANAGE, sourceName);
        // The copy shows every document to whoever may read its name.
        caller.require(Privilege.READ, sourceName);
        caller.require(Privilege.MANAGE, name);
        Options body = Options.body("resize", request.bodyObject());
        Map<String, Object> given = Settings.flatten(body.map("settings"), "index.");
        String shardSize = kind == Kind.SHRINK ? body.string("max_primary_shard_size") : null;
        Map<String, AliasOptions> aliases = Blueprint.readAliases(body);
        body.done();
        if (!aliases.isEmpty()) {
            caller.require(Privilege.ADMINISTER);
        }
        Integer asked = count(given, IndexSettings.SHARDS);
        Integer replicas = count(given, IndexSettings.REPLICAS);
        CopyRequest.Adjustments adjustments = adjustments(given, aliases);
        ActiveCopies copies = CommonParameters.activeCopies(request, 1);
        Deadline deadline = CommonParameters.changeDeadline(request);
        return () -> {
            Topology topology = topologies.current();
            DocumentCollection source = topology.named(sourceName);
            if (source == null) {
                throw IndexResolver.notFound(sourceName);
            }
            IndexResolver.requireOpen(source);
            catalog.requireFree(topology, name);
            Definition definition = adjustments.appliedTo(source.definition());
            AnalysisChanges.check(source.definition().settings(), definition.settings(), definition.mapping());
            StoredSynonyms.checkChange(given, definition.settings(), topology);
            new AliasChanges(topology, resolver).checkForNew(name, definition, aliases);
            CopyRequest copy = new CopyRequest(
                    DocumentCollection.newId(),
                    kind.name(),
                    caller.identity().label(),
                    source.id(),
                    name,
                    shards(kind, source, asked, shardSize),
                    replicas,
                    adjustments);
            boolean published = link.copy(copy, deadline) && awaitPublished(copy);
            Map<String, Object> answer = new LinkedHashMap<>();
            answer.put("acknowledged", !published || catalog.spread(Deadline.NEVER));
            answer.put("shards_acknowledged", published && catalog.awaitCreated(name, copies, deadline));
            answer.put("index", name);
            return Response.of(answer);
        };
    }

    private static @Nullable Integer count(Map<String, Object> settings, String name) {
        Object count = settings.remove(name);
        return count == null || Settings.RESET.equals(count) ? null : IndexSettings.parseCount(name, count);
    }

    private static CopyRequest.Adjustments adjustments(Map<String, Object> given, Map<String, AliasOptions> aliases) {
        if (given.containsKey("index.number_of_routing_shards")) {
            throw Errors.illegalArgument("cannot provide [index.number_of_routing_shards] on a resize");
        }
        Map<String, Object> settings = Settings.changed(Map.of(), given);
        // The documents were indexed under the fixed settings, so those cannot change.
        IndexSettings.checkChange(given, false);
        return new CopyRequest.Adjustments(
                new SettingsChange(
                        settings,
                        given.keySet().stream()
                                .filter(name -> !settings.containsKey(name))
                                .toList()),
                aliases);
    }

    private int shards(Kind kind, DocumentCollection source, @Nullable Integer asked, @Nullable String shardSize) {
        int present = source.owners().size();
        if (shardSize != null) {
            if (asked != null) {
                throw Errors.illegalArgument("give either [index.number_of_shards] or [max_primary_shard_size]");
            }
            long bytes = survey.sizes(List.of(source))
                    .measure(source, true, CoreReport.Size::liveBytes)
                    .getSum();
            return Math.clamp(
                    Math.ceilDiv(bytes, Math.max(1, ByteSize.parse(shardSize, "max_primary_shard_size"))), 1, present);
        }
        if (asked == null && kind == Kind.SPLIT) {
            throw Errors.invalid("[index.number_of_shards] is required for a split");
        }
        int shards = asked != null ? asked : kind == Kind.SHRINK ? 1 : present;
        String need = switch (kind) {
            case SPLIT -> shards >= present ? null : "a split cannot have fewer";
            case SHRINK -> shards <= present ? null : "a shrink cannot have more";
            case CLONE -> shards == present ? null : "a clone must have as many";
        };
        if (need != null) {
            throw Errors.illegalArgument("[%s] has %d shards, and %s: [index.number_of_shards] is %d"
                    .formatted(source.name(), present, need, shards));
        }
        return shards;
    }

    /** The control plane's answer can overtake its topology. */
    private boolean awaitPublished(CopyRequest copy) {
        Deadline deadline = Deadline.after(Duration.ofSeconds(5));
        Topology topology = topologies.current();
        while (topology.named(copy.name()) == null && !deadline.hasPassed()) {
            topology = topologies.await(topology.version() + 1, deadline.remaining());
        }
        return topology.named(copy.name()) != null;
    }
}
