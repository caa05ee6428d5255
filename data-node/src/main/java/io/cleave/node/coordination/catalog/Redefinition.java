package io.cleave.node.coordination.catalog;

import io.cleave.engine.schema.mapping.AnalysisChanges;
import io.cleave.engine.schema.mapping.MappingChanges;
import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.control.Edit;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.model.topology.Generations;
import java.util.List;
import java.util.Map;

/** Changes a collection's mapping or settings in place. */
public final class Redefinition {
    private Redefinition() {}

    /** The edits for it. A remap that is under way takes the change over, and refuses one that its own cores could not take. */
    public static List<Edit> of(DocumentCollection collection, Definition next) {
        Edit redefine = new Edit.Redefine(collection.id(), next);
        Generations.Incoming pending = collection.generations().pending();
        if (pending == null) {
            return List.of(redefine);
        }
        Definition building = pending.remap().appliedTo(collection.definition());
        Map<String, Object> settings = pending.remap().appliedTo(next).settings();
        try {
            AnalysisChanges.check(building.settings(), settings, building.mapping());
            Map<String, Object> carried =
                    MappingChanges.carriedOver(collection.definition().mapping(), next.mapping(), building.mapping());
            var _ = MappingJson.merge(settings, building.mapping(), carried);
            return List.of(
                    redefine,
                    new Edit.ExtendRemap(
                            collection.id(), next.version(), MappingJson.merge(settings, Map.of(), carried)));
        } catch (CleaveException failure) {
            throw Errors.illegalArgument("the change does not fit the remap of [%s] that is under way: %s"
                    .formatted(collection.name(), failure.reason()));
        }
    }
}
