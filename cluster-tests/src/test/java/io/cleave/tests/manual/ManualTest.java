package io.cleave.tests.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Api;
import io.cleave.tests.harness.Commands;
import io.cleave.tests.harness.LocalCluster;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Runs the manual's examples, and follows its links. */
class ManualTest {
    private static final Path DOCS = Path.of("..", "docs");
    private static final Pattern REQUEST =
            Pattern.compile("(?ms)^(GET|PUT|POST|DELETE) (\\S+)\n(.*?)(?=^(?:GET|PUT|POST|DELETE) |\\z)");
    private static final Pattern STORED = Pattern.compile(
            "/_(index_template|component_template|template|scripts|synonyms|snapshot|ilm/policy|ingest/pipeline|security/user|security/role|security/role_mapping)/[^?]+");
    private static final Pattern LINK = Pattern.compile("]\\((?!https?:)([^)#]*)(?:#([^)]*))?\\)");

    private static List<Path> files() throws IOException {
        try (Stream<Path> files = Files.walk(DOCS)) {
            return files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    static Stream<Page> pagesWithRequests() throws IOException {
        return files().stream()
                .map(Page::read)
                .filter(page -> !page.examples("http").isEmpty());
    }

    @ParameterizedTest
    @MethodSource("pagesWithRequests")
    void requestsGetTheAnswersThatAreShown(Page page) {
        LocalCluster cluster = LocalCluster.shared();
        Set<String> before = collections();
        Deque<String> stored = new ArrayDeque<>();
        try {
            for (Page.Example example : page.examples("http")) {
                JsonNode last = null;
                for (MatchResult request :
                        REQUEST.matcher(localised(example.text())).results().toList()) {
                    String path = request.group(2);
                    Api server = path.startsWith("/admin/") ? cluster.admin() : cluster.node(1);
                    String body = request.group(3).strip();
                    last = server.send(request.group(1), path, body.isEmpty() ? null : body + "\n")
                            .ok();
                    Matcher entry = STORED.matcher(path);
                    if (request.group(1).equals("PUT") && entry.lookingAt()) {
                        stored.push(entry.group());
                    }
                }
                assertShown(example, last);
            }
        } finally {
            deleteAllBut(before);
            stored.forEach(cluster.node(1)::delete);
        }
    }

    /** The shared cluster stands in for the one that the page starts and stops. */
    @ParameterizedTest
    @ValueSource(strings = {"start/tutorial.md", "guides/loading.md"})
    void commandsPrintWhatIsShown(String name, @TempDir Path folder) throws IOException {
        Files.createSymbolicLink(
                folder.resolve(".cleave"), LocalCluster.shared().dir());
        List<Page.Example> examples = Page.read(DOCS.resolve(name)).examples("sh").stream()
                .filter(example -> !example.text().matches("\\./cleave (up|down)\n"))
                .toList();
        StringBuilder script = new StringBuilder("set -e; trap 'touch stop' EXIT\n");
        for (int number = 0; number < examples.size(); number++) {
            script.append("{\n%s} > %d.out\n"
                    .formatted(localised(examples.get(number).text()).replace("./cleave ", "\"$CLEAVE\" "), number));
        }
        ProcessBuilder shell = new ProcessBuilder("bash", "-c", script.toString()).directory(folder.toFile());
        shell.environment()
                .put("CLEAVE", Path.of("..", "cleave").toAbsolutePath().toString());
        shell.environment().put("JAVA_HOME", System.getProperty("java.home"));
        shell.environment().remove("CLEAVE_PASSWORD");
        Set<String> before = collections();
        try {
            Commands.run(shell);
        } finally {
            deleteAllBut(before);
        }
        for (int number = 0; number < examples.size(); number++) {
            if (!examples.get(number).answer().isEmpty()) {
                assertShown(examples.get(number), JsonMapper.shared().readTree(folder.resolve(number + ".out")));
            }
        }
    }

    @Test
    void everyLinkLeadsToAPageAndAHeading() throws IOException {
        List<Path> pages = new ArrayList<>(files());
        Stream.of("README.md", "CHANGELOG.md", "CONTRIBUTING.md")
                .map(DOCS::resolveSibling)
                .forEach(pages::add);
        List<String> broken = new ArrayList<>();
        for (Path page : pages) {
            for (MatchResult link :
                    LINK.matcher(Files.readString(page)).results().toList()) {
                Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
                if (Files.notExists(target)
                        || (link.group(2) != null && !anchors(target).contains(link.group(2)))) {
                    broken.add(page + ": " + link.group());
                }
            }
        }
        assertThat(broken).isEmpty();
    }

    @Test
    void theMapListsEveryPage() throws IOException {
        assertThat(Files.readString(DOCS.resolve("README.md")))
                .contains(files().stream()
                        .map(DOCS::relativize)
                        .filter(page -> page.getNameCount() > 1)
                        .map(page -> "(" + page + ")")
                        .toList());
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    private static String localised(String example) {
        LocalCluster cluster = LocalCluster.shared();
        return example.replace("127.0.0.1:9200", cluster.node(1).address().getAuthority())
                .replace("127.0.0.1:8983", cluster.admin().address().getAuthority())
                .replace("admin:PASSWORD", "admin:" + LocalCluster.PASSWORD);
    }

    private static Set<String> collections() {
        return Set.copyOf(LocalCluster.shared()
                .node(1)
                .get("/_settings?expand_wildcards=all")
                .ok()
                .propertyNames());
    }

    private static void deleteAllBut(Set<String> kept) {
        Api node = LocalCluster.shared().node(1);
        for (String name : collections()) {
            if (!kept.contains(name)) {
                node.delete("/" + name.replaceFirst("^\\.ds-(.*)-[\\d.]+-\\d+$", "_data_stream/$1"));
            }
        }
    }

    private static void assertShown(Page.Example example, JsonNode answer) {
        assertThat(answer).as("the answer to%n%s", example.text()).isNotNull();
        if (!example.answer().isEmpty()) {
            assertThat(shows(JsonMapper.shared().readTree(example.answer()), answer))
                    .as("%s%nanswered %s%nwhere the manual shows %s", example.text(), answer, example.answer())
                    .isTrue();
        }
    }

    /** The manual may leave out members of an object, and may put an ellipsis for any value. */
    private static boolean shows(JsonNode shown, JsonNode real) {
        if (shown.isObject()) {
            return real.isObject()
                    && shown.propertyStream().allMatch(member -> shows(member.getValue(), real.path(member.getKey())));
        }
        if (shown.isArray()) {
            return real.isArray()
                    && shown.size() == real.size()
                    && IntStream.range(0, shown.size()).allMatch(at -> shows(shown.get(at), real.get(at)));
        }
        if (shown.isNumber() && real.isNumber()) {
            return shown.doubleValue() == real.doubleValue();
        }
        return (shown.isString() && shown.asString().equals("…")) ? !real.isMissingNode() : shown.equals(real);
    }
}
