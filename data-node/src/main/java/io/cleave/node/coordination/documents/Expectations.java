package io.cleave.node.coordination.documents;

import java.util.Map;

/**
 * What a write expects of the place that it goes to.
 *
 * @param dynamicTemplates by field, the name of the dynamic template that maps it if it is new
 */
public record Expectations(boolean alias, boolean dataStream, Map<String, String> dynamicTemplates) {
    static final Expectations NONE = new Expectations(false, false, Map.of());
    private static final Expectations ALIAS = new Expectations(true, false, Map.of());

    static Expectations of(boolean alias, boolean dataStream, Map<String, String> dynamicTemplates) {
        return dataStream || !dynamicTemplates.isEmpty()
                ? new Expectations(alias, dataStream, dynamicTemplates)
                : alias ? ALIAS : NONE;
    }
}
