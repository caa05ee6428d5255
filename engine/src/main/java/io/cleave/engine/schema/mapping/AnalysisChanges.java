package io.cleave.engine.schema.mapping;

import io.cleave.engine.schema.analysis.Analysis;
import io.cleave.engine.support.json.Options;
import java.util.List;
import java.util.Map;

/** Decides whether the analysis of a collection may change while it holds documents: it may, if no indexed term would. */
public final class AnalysisChanges {
    private AnalysisChanges() {}

    public static void check(Map<String, Object> before, Map<String, Object> after, Map<String, Object> json) {
        if (before.equals(after)) {
            return;
        }
        Mapping old = Mapping.of(before, json);
        Analysis next = Mapping.of(after, json).analysis();
        for (MappedField field : old.fields()) {
            Map<String, Object> definition = old.definitionOf(field);
            for (String kind : List.of("analyzer", "normalizer")) {
                Object name = definition.getOrDefault(
                        kind, kind.equals("analyzer") && usesDefault(field, old) ? "default" : "");
                if (!name.equals("")
                        && !old.analysis().recipe(kind, name.toString()).equals(next.recipe(kind, name.toString()))) {
                    throw Options.illegal(
                            "the %s [%s] has indexed the field [%s], and so cannot change in place. Define another under a new name for [search_analyzer], or change it with POST /{index}/_remap"
                                    .formatted(kind, name, field.name()));
                }
            }
        }
        SearchOnlyAnalyzers.refuseNew(
                SearchOnlyAnalyzers.uses(after, json), () -> SearchOnlyAnalyzers.uses(before, json));
    }

    /** The fields that a type adds by itself have the analyser of their parent. */
    private static boolean usesDefault(MappedField field, Mapping mapping) {
        return field.hasTerms()
                && field.terms().isTokenized()
                && !(field.name().contains("._")
                        && mapping.property(
                                        field.name().substring(0, field.name().lastIndexOf("._")))
                                instanceof MappedField parent
                        && parent.impliedFields().contains(field));
    }
}
