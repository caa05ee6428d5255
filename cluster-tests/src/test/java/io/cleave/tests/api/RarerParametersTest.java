package io.cleave.tests.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.LocalCluster;
import org.junit.jupiter.api.Test;

class RarerParametersTest {
    private final Api node = LocalCluster.shared().node(1);

    private static String json(String text) {
        return text.replace('\'', '"');
    }

    @Test
    void aMappingMayChangeOnlyWhereAnAliasWrites() {
        node.put("/rarer-1", json("{'aliases': {'rarer': {}}}")).ok();
        node.put("/rarer-2", json("{'aliases': {'rarer': {'is_write_index': true}}}"))
                .ok();

        node.put(
                        "/rarer/_mapping?write_index_only=true",
                        json("{'properties': {'a.b': {'type': 'ip'}, 'c': {'type': 'long'}}}"))
                .ok();

        assertThat(node.get("/rarer-1/_field_caps?fields=*").ok().get("fields")).isEmpty();
        assertThat(node.get("/rarer-2/_field_caps?fields=*&types=ip")
                        .ok()
                        .get("fields")
                        .propertyNames())
                .containsExactly("a", "a.b");
        assertThat(node.get("/rarer-2/_field_caps?fields=*&filters=-parent")
                        .ok()
                        .get("fields")
                        .propertyNames())
                .containsExactly("a.b", "c");

        node.post("/rarer-1/_close", null).ok();
        node.get("/rarer-*/_search").ok();
        node.get("/rarer-*/_search?expand_wildcards=all&ignore_unavailable=true")
                .ok();
        node.get("/rarer-*/_search?expand_wildcards=all").refused(400, "index_closed_exception");
        node.delete("/rarer-1,rarer-2").ok();
    }

    @Test
    void aPipelineMayChangeOnlyFromTheVersionThatWasRead() {
        String path = "/_ingest/pipeline/rarer";
        node.put(path, json("{'version': 4, 'processors': []}")).ok();

        node.put(path + "?if_version=4", json("{'processors': []}")).ok();

        assertThat(node.put(path + "?if_version=4", json("{'processors': []}"))
                        .refused(400, "illegal_argument_exception"))
                .contains("current version is [5]");
        node.delete(path).ok();
    }

    @Test
    void aRoutingValueMayComeAsAList() {
        node.put("/rarer-routed/_doc/1?routing=north", "{}").ok();

        assertThat(node.post("/rarer-routed/_mget", json("{'docs': [{'_id': '1', 'routing': ['north']}]}"))
                        .ok()
                        .at("/docs/0/found")
                        .asBoolean())
                .isTrue();
        node.delete("/rarer-routed").ok();
    }

    @Test
    void statisticsThatAreNotKeptAreLeftOut() {
        assertThat(node.get("/rarer-none*/_stats/docs,fielddata,merge,request_cache?forbid_closed_indices=false")
                        .ok()
                        .at("/_all/total")
                        .propertyNames())
                .containsExactly("docs");
        node.get("/_stats/dogs").refused(400, "illegal_argument_exception");
    }
}
