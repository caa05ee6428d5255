package io.cleave.control.operation;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.cleave.control.placement.AllocationStrategy;
import io.cleave.control.placement.Evenness;
import io.cleave.control.placement.Isolation;
import io.cleave.control.placement.LoadLevelling;
import io.cleave.control.placement.Move;
import io.cleave.control.placement.MovePlanner;
import io.cleave.control.placement.Plan;
import io.cleave.control.placement.PlanInput;
import io.cleave.control.placement.Policy;
import io.cleave.control.placement.Redistribution;
import io.cleave.control.placement.Refusal;
import io.cleave.control.placement.ReshardPlanner;
import io.cleave.control.placement.ServingCopy;
import io.cleave.model.definition.Remap;
import io.cleave.model.hash.HashRange;
import io.cleave.model.lifecycle.Chore;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Generations;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a task is to do. It is planned when its turn comes, against the layout of that moment. */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "goal")
public sealed interface Goal {
    /** The allocation strategy that the request named, which the collection then remembers. */
    default @Nullable AllocationStrategy strategy() {
        return null;
    }

    /** The collection with the changes to its definition that the goal asks for. */
    default DocumentCollection prepared(DocumentCollection collection) {
        return Policy.remember(collection, strategy());
    }

    Plan plan(PlanInput survey, DocumentCollection collection);

    /** At least {@code count} shards, and as many more as it takes for each to fit under a size cap. */
    record Shards(
            int count, @Nullable Long sizeCap, @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            ReshardPlanner planner = new ReshardPlanner(survey, collection);
            return sizeCap == null ? planner.plan(count) : planner.planUnder(sizeCap, count);
        }
    }

    /**
     * A separate collection, made from this one's documents.
     *
     * @param placement the copy's allocation strategy; the source keeps its own
     * @param minDocs the fewest documents with which it is published; null for half of those that it replaces
     * @param keepPrevious how long the collection that it replaces is kept; null for {@link Succession#KEPT_BY_DEFAULT}
     */
    record Copy(
            ServingCopy copy,
            boolean replace,
            @Nullable AllocationStrategy placement,
            @Nullable Long minDocs,
            @Nullable Duration keepPrevious)
            implements Goal {
        public Copy(ServingCopy copy, boolean replace, @Nullable AllocationStrategy placement) {
            this(copy, replace, placement, null, null);
        }

        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            var _ = Succession.to(this, collection, survey.topology());
            return new ReshardPlanner(survey, collection).planCopy(copy, placement);
        }
    }

    /** Shards of about equal load; {@code count} is null to keep their number. */
    record ShardsByLoad(@Nullable Integer count) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new ReshardPlanner(survey, collection)
                    .planByLoad(count == null ? collection.owners().size() : count);
        }
    }

    /** Cuts or joins the shards of one range by their load, and leaves the others. */
    record ShardsWithin(HashRange range, int count) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new ReshardPlanner(survey, collection).planWithin(range, count);
        }
    }

    record Isolate(Isolation isolation, @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new ReshardPlanner(survey, collection).plan(isolation);
        }
    }

    /** Another number of replicas, which are made once the task has ended. */
    record Replicas(int count) implements Goal {
        @Override
        public DocumentCollection prepared(DocumentCollection collection) {
            return collection.withDefinition(collection
                    .definition()
                    .withSettings(count, collection.definition().settings()));
        }

        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return Plan.NOTHING;
        }
    }

    record SpreadByLoad(int maxMoves) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new MovePlanner(survey, collection)
                    .check(LoadLevelling.plan(survey, List.of(collection), maxMoves)
                            .moves()
                            .getOrDefault(collection.id(), List.of()));
        }
    }

    record Merge(int count, @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            if (count > collection.owners().size()) {
                throw Refusal.of("[num_shards] is %d, but a merge cannot add to the %d shards of [%s]; use AUTO_SHARD"
                        .formatted(count, collection.owners().size(), collection.name()));
            }
            return new ReshardPlanner(survey, collection).plan(count);
        }
    }

    /**
     * New shards under another definition.
     *
     * @param shards null to keep their number
     * @param replaced the generation that it replaces, once it has started
     */
    record Redefine(
            Remap remap, @Nullable Integer shards, @Nullable Integer replaced) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new ReshardPlanner(survey, collection.withDefinition(remap.appliedTo(collection.definition())))
                    .planRemap(shards == null ? collection.owners().size() : shards);
        }

        /** The body of a request that goes back to what this replaced; null once the collection has forgotten that. */
        public @Nullable Map<String, Object> undoing(DocumentCollection collection) {
            Generations.Former former =
                    replaced == null ? null : collection.generations().former(replaced);
            if (former == null) {
                return null;
            }
            Map<String, @Nullable Object> settings =
                    remap.settings().undoing(former.definition().settings());
            if (shards != null) {
                settings.put("index.number_of_shards", former.shards());
            }
            if (remap.replicas() != null) {
                settings.put("index.number_of_replicas", former.definition().replicas());
            }
            return Map.of("mappings", former.definition().mapping(), "settings", settings);
        }

        /** The collection holds the mapping and the pipeline from now on, and the history need not. */
        public Redefine startedOn(DocumentCollection collection) {
            return new Redefine(
                    new Remap(null, remap.settings(), remap.replicas(), null),
                    shards,
                    collection.generations().current());
        }
    }

    /** Work that a data node does, as a {@link Chore}. It changes no layout. */
    record Delegate(Chore.Kind kind, String argument) implements Goal {

        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return Plan.NOTHING;
        }
    }

    /** The deletion of a collection that has aged. It takes one transaction, so its task is completed from the start. */
    record Delete() implements Goal {

        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return Plan.NOTHING;
        }
    }

    /** The swap of a collection with the one that it replaced. It too is completed from the start. */
    record Rollback() implements Goal {

        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return Plan.NOTHING;
        }
    }

    record Moves(List<Move> moves, @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new MovePlanner(survey, collection).check(moves);
        }
    }

    /** Takes the collection's cores off a node, to {@code destination} or wherever the strategy puts them. */
    record Evacuate(
            String source,
            @Nullable String destination,
            @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            MovePlanner planner = new MovePlanner(survey, collection);
            String to = destination;
            return planner.check(
                    to == null
                            ? planner.evacuate((_, node) -> node.equals(source))
                            : collection.owners().stream()
                                    .filter(shard -> shard.copies().contains(source))
                                    .map(shard -> Move.core(shard.id(), source, to))
                                    .toList());
        }
    }

    record Spread(
            boolean wholeCluster,
            Evenness evenness,
            @Nullable AllocationStrategy strategy) implements Goal {
        @Override
        public Plan plan(PlanInput survey, DocumentCollection collection) {
            return new MovePlanner(survey, collection)
                    .check(Redistribution.plan(survey, List.of(collection), wholeCluster, evenness)
                            .getOrDefault(collection.id(), List.of()));
        }
    }
}
