package io.cleave.node.coordination.catalog;

import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.lifecycle.Ageing;
import io.cleave.model.topology.CollectionMarks;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.names.Alias;
import io.cleave.node.coordination.names.IndexResolver;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.stereotype.Component;

/** Points an alias or a data stream at a new collection, for a request or for a lifecycle policy. */
@Component
public final class Rollovers {
    /** The number may be the last thing within the brackets of date math. */
    private static final Pattern NUMBERED = Pattern.compile("(.*-)(\\d{1,18})(>?)");

    private final IndexResolver resolver;
    private final Catalog catalog;

    Rollovers(IndexResolver resolver, Catalog catalog) {
        this.resolver = resolver;
        this.catalog = catalog;
    }

    /** Rolls the target over from this collection, unless that has been done. */
    public void ensureRolledOver(String collectionId, String target, Deadline deadline) {
        catalog.commit(
                topology -> {
                    DocumentCollection old = topology.collection(collectionId);
                    if (Ageing.hasRolledOver(old)) {
                        return List.of();
                    }
                    Alias alias = writeAlias(topology, target);
                    if (!alias.collection().id().equals(collectionId)) {
                        throw Errors.illegalArgument("[%s] writes to [%s], and not to [%s]; set [%s] to let that go on"
                                .formatted(target, alias.collection().name(), old.name(), Ageing.INDEXING_COMPLETE));
                    }
                    return plan(topology, alias, nextName(topology, alias), Blueprint.EMPTY);
                },
                deadline);
        catalog.spread(deadline);
    }

    public Alias writeAlias(Topology topology, String name) {
        Alias alias = resolver.writeAlias(topology, name);
        if (alias == null) {
            throw Errors.illegalArgument("rollover target [%s] is not an alias or a data stream".formatted(name));
        }
        return alias;
    }

    /** It holds date math if the name that the last collection was asked for did. */
    public String nextName(Topology topology, Alias alias) {
        Optional<DataStream> stream = DataStream.of(resolver.alias(topology, alias.name()));
        if (stream.isPresent()) {
            return DataStream.collectionName(alias.name(), stream.get().generation() + 1);
        }
        DocumentCollection old = alias.collection();
        String name = old.definition()
                .settings()
                .getOrDefault(IndexSettings.PROVIDED_NAME, old.name())
                .toString();
        Matcher numbered = NUMBERED.matcher(name);
        if (!numbered.matches()) {
            throw Errors.illegalArgument("index name [%s] does not match pattern '^.*-\\d+$'".formatted(name));
        }
        return String.format(
                Locale.ROOT, "%s%06d%s", numbered.group(1), Long.parseLong(numbered.group(2)) + 1, numbered.group(3));
    }

    public List<Edit> plan(Topology topology, Alias alias, String name, Blueprint blueprint) {
        String old = alias.collection().name();
        if (CollectionMarks.isFollower(alias.collection(), topology)) {
            throw Errors.illegalArgument("[%s] is a follower, and rolls over when its leader does".formatted(old));
        }
        AliasChanges changes;
        if (DataStream.isOne(alias)) {
            changes = catalog.planGeneration(topology, alias.name(), name);
            changes.addToStream(old, alias.name(), false);
            DataStream.otherAliases(alias.collection().definition()).forEach((other, options) -> {
                // One that a template named after its collection stays there.
                if (!other.contains(old)) {
                    changes.handOn(old, other, options);
                }
            });
        } else {
            changes = catalog.planCreation(topology, name, blueprint);
            changes.add(changes.createdName(), alias.name(), alias.options());
            if (alias.options().isWriteIndex()) {
                changes.add(old, alias.name(), alias.options().withWriteIndex(false));
            } else {
                changes.remove(old, alias.name()::equals);
            }
        }
        changes.set(old, Ageing.ROLLOVER_DATE, Long.toString(System.currentTimeMillis()));
        return changes.edits();
    }
}
