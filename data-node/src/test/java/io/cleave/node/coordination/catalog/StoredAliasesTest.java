package io.cleave.node.coordination.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.definition.AliasOptions;
import io.cleave.model.definition.Definition;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class StoredAliasesTest {
    @Test
    void aDefinitionKeepsItsStoredForm() {
        String stored = """
            {"version":3,"replicas":1,"settings":{},"mapping":{},"aliases":{"logs":{"data_stream":true,"is_write_index":false},"plain":{},\
            "red":{"filter":{"term":{"colour":"red"}},"index_routing":"1","is_hidden":true,"search_routing":"1,2"}}}""";
        Definition definition = JsonMapper.shared().readValue(stored, Definition.class);
        assertThat(definition.aliases())
                .containsEntry("logs", AliasOptions.ofStream(false))
                .containsEntry("plain", AliasOptions.PLAIN);
        assertThat(JsonMapper.shared().writeValueAsString(definition)).isEqualTo(stored);
    }
}
