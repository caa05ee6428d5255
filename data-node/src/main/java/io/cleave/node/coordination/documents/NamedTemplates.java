package io.cleave.node.coordination.documents;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.MappingJson;
import io.cleave.engine.support.concurrent.Deadline;
import io.cleave.engine.support.json.Options;
import io.cleave.model.definition.Definition;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.DocumentCollection;
import io.cleave.node.coordination.catalog.Catalog;
import io.cleave.node.coordination.catalog.Redefinition;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Maps new fields by the dynamic templates that a bulk's action names for them, before its document is written. */
final class NamedTemplates {
    private NamedTemplates() {}

    static void apply(Catalog catalog, String collectionId, Map<String, String> byField, Deadline deadline) {
        catalog.commit(
                topology -> {
                    DocumentCollection collection = topology.collection(collectionId);
                    Definition old = collection.definition();
                    Mapping mapping = Mapping.of(old.settings(), old.mapping());
                    Map<String, Object> fields = new TreeMap<>();
                    byField.forEach((field, template) -> {
                        if (mapping.property(field) == null) {
                            fields.put(field, mappingOf(old, template, field));
                        }
                    });
                    return fields.isEmpty()
                            ? List.of()
                            : Redefinition.of(
                                    collection,
                                    old.withMapping(MappingJson.merge(
                                            old.settings(), old.mapping(), Map.of("properties", fields))));
                },
                deadline);
    }

    private static Map<String, Object> mappingOf(Definition definition, String template, String field) {
        return Options.asList(definition.mapping().get("dynamic_templates")).stream()
                .map(named -> Options.body("dynamic_templates", named))
                .filter(named -> named.has(template))
                .findFirst()
                .orElseThrow(() -> new CleaveException(
                        ErrorCode.DOCUMENT_PARSING,
                        "Can't find dynamic template for dynamic template name [%s] of field [%s]"
                                .formatted(template, field)))
                .object(template)
                .map("mapping");
    }
}
