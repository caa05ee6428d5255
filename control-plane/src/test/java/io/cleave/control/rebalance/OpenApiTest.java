package io.cleave.control.rebalance;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.ui.RebalanceForm;
import java.lang.reflect.RecordComponent;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Keeps the description in step with the code that it describes. */
class OpenApiTest {
    private static final JsonNode SCHEMAS = JsonMapper.shared()
            .valueToTree(new Yaml().<Object>load(OpenApiTest.class.getResourceAsStream("/openapi.yaml")))
            .at("/components/schemas");

    @Test
    void itHasEveryAction() {
        assertThat(SCHEMAS.at("/Call/properties/action/enum").valueStream().map(JsonNode::asString))
                .containsExactlyInAnyOrderElementsOf(
                        Stream.of(RebalanceApi.Action.values()).map(Enum::name).toList());
    }

    @Test
    void itHasEveryParameterThatTheConsoleSends() {
        assertThat(SCHEMAS.at("/Call/properties").propertyNames())
                .containsAll(Stream.of(RebalanceForm.values())
                        .flatMap(form -> form.fields().stream())
                        .map(RebalanceForm.Field::name)
                        .toList());
    }

    @Test
    void itHasEveryFieldOfTheAnswers() {
        Map.of(
                        "Operation",
                        OperationView.class,
                        "Task",
                        TaskView.class,
                        "Plan",
                        PlanView.class,
                        "Cluster",
                        ClusterView.class,
                        "Node",
                        ClusterView.NodeView.class,
                        "Shard",
                        ClusterView.ShardView.class)
                .forEach((name, view) -> assertThat(
                                SCHEMAS.at("/%s/properties".formatted(name)).propertyNames())
                        .as(name)
                        .containsExactlyInAnyOrderElementsOf(Stream.of(view.getRecordComponents())
                                .map(RecordComponent::getName)
                                .map(field -> field.replaceAll("(?=[A-Z])", "_").toLowerCase(Locale.ROOT))
                                .toList()));
    }
}
