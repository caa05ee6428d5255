package io.cleave.tests.kubernetes;

import io.cleave.tests.harness.Commands;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.yaml.snakeyaml.Yaml;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The Helm chart, rendered with some values. */
record Chart(List<JsonNode> objects) {
    static Chart render(String... values) {
        List<String> command = new ArrayList<>(
                List.of("helm", "template", "demo", "../deploy/helm/cleave", "--set", "image=cleave:test"));
        Stream.of(values).forEach(value -> command.addAll(List.of("--set", value)));
        List<JsonNode> objects = new ArrayList<>();
        new Yaml()
                .loadAll(Commands.run(new ProcessBuilder(command)))
                .forEach(object -> objects.add(JsonMapper.shared().valueToTree(object)));
        return new Chart(objects.stream().filter(JsonNode::isObject).toList());
    }

    /** The container of a stateful set or a job. */
    JsonNode container(String name) {
        return objects.stream()
                .filter(object -> object.at("/metadata/name").asString().equals(name)
                        && object.required("spec").has("template"))
                .findAny()
                .orElseThrow()
                .requiredAt("/spec/template/spec/containers/0");
    }
}
