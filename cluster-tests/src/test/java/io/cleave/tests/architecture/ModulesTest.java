package io.cleave.tests.architecture;

import static com.tngtech.archunit.base.DescribedPredicate.not;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.simpleName;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;
import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import io.cleave.model.topology.Placement;
import io.cleave.model.topology.Shard;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the module table of docs/internals/architecture.md. */
class ModulesTest {
    private static final String LUCENE = "org.apache.lucene..";
    private static final String SPRING = "org.springframework..";
    private static final List<String> DATABASE = List.of(
            "java.sql..", "javax.sql..", "jakarta.persistence..", "org.hibernate..", "org.springframework.data..");

    enum Part {
        MODEL("shared-model"),
        ENGINE("engine"),
        UI("ui"),
        CONTROL("control-plane"),
        NODE("data-node"),
        CLI("cli");

        private final String folder;

        Part(String folder) {
            this.folder = folder;
        }

        boolean mayUse(Part other) {
            return other == this
                    || other == MODEL
                    || (this == CONTROL && other == UI)
                    || (this == NODE && other == ENGINE);
        }

        String label() {
            return name().toLowerCase(Locale.ROOT);
        }

        String packages() {
            return "io.cleave.%s..".formatted(label());
        }
    }

    private static final Map<Part, JavaClasses> CLASSES = new EnumMap<>(Part.class);

    private static JavaClasses classesOf(Part part) {
        return CLASSES.computeIfAbsent(
                part, _ -> new ClassFileImporter().importPath(Path.of("..", part.folder, "target", "classes")));
    }

    @ParameterizedTest
    @EnumSource
    void keepsToItsOwnPackages(Part part) {
        assertThat(classesOf(part).stream().map(JavaClass::getName))
                .isNotEmpty()
                .allMatch(name -> name.startsWith("io.cleave.%s.".formatted(part.label())));
    }

    @ParameterizedTest
    @EnumSource
    void usesOnlyTheModulesBelowIt(Part part) {

        forbid(
                part,
                Stream.of(Part.values())
                        .filter(other -> !part.mayUse(other))
                        .map(Part::packages)
                        .toList());
    }

    @ParameterizedTest
    @EnumSource
    void hasNoPackageCycles(Part part) {
        slices().matching("io.cleave.(**)").should().beFreeOfCycles().check(classesOf(part));
    }

    @Test
    void theEngineKnowsNoFrameworkTopologyOrCaller() {
        forbid(
                Part.ENGINE,
                List.of(
                        SPRING,
                        "io.netty..",
                        "java.net.http..",
                        "io.micrometer..",
                        "io.cleave.model.topology..",
                        "io.cleave.model.control..",
                        "io.cleave.model.access.."));
    }

    @Test
    void theLayersOfTheEngineUseOnlyThoseBelow() {
        assertLayers(Part.ENGINE, "support", "script", "schema", "search");
    }

    @Test
    void theLayersOfANodeUseOnlyThoseBelow() {
        assertLayers(Part.NODE, "cluster", "storage", "shard", "coordination", "rest");
    }

    @Test
    void theClusterLayerSeesNoDocuments() {
        forbidIn("cluster", "io.cleave.engine.schema..", "io.cleave.engine.search..");
    }

    @Test
    void theStorageLayerSeesNoOtherNodes() {
        forbidIn("storage", "io.cleave.node.cluster.transport..");
    }

    /** {@code BytesRef} is a slice of an array, which every layer passes on without a copy. */
    @Test
    void theRestLayerSeesNoLucene() {
        noClasses()
                .that()
                .resideInAPackage("io.cleave.node.rest..")
                .should()
                .dependOnClassesThat(resideInAPackage(LUCENE).and(not(simpleName("BytesRef"))))
                .check(classesOf(Part.NODE));
    }

    @Test
    void theModelHasNoSpringLuceneOrInputAndOutput() {
        forbid(Part.MODEL, List.of(SPRING, LUCENE, "java.nio.file..", "java.nio.channels..", "java.net.."));
        forbid(Part.MODEL, DATABASE);
        noClasses()
                .should()
                .dependOnClassesThat()
                .haveNameMatching("java\\.io\\.(?!Serializable).*")
                .check(classesOf(Part.MODEL));
    }

    @ParameterizedTest
    @EnumSource(
            names = {"ENGINE", "NODE"},
            mode = EnumSource.Mode.EXCLUDE)
    void onlyDataNodesUseLucene(Part part) {
        forbid(part, List.of(LUCENE));
    }

    @ParameterizedTest
    @EnumSource(names = "CONTROL", mode = EnumSource.Mode.EXCLUDE)
    void onlyTheControlPlaneHasADatabase(Part part) {
        forbid(part, DATABASE);
    }

    /** A node that cannot make a placement or a topology of its own cannot decide where cores go. */
    @ParameterizedTest
    @EnumSource(names = {"NODE", "UI", "CLI"})
    void onlyTheControlPlaneDecidesPlacement(Part part) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Placement.class)
                .orShould()
                .callMethod(Shard.class, "promote", String.class)
                .orShould()
                .callMethod(Shard.class, "withCopies", Set.class)
                .check(classesOf(part));
    }

    @Test
    void theClusterTestsHoldNoProductCode() {
        assertThat(Path.of("src", "main")).doesNotExist();
    }

    /** From the bottom. Every class but the one that starts the program is in a layer. */
    private static void assertLayers(Part part, String... layers) {
        String[] packages = Stream.of(layers)
                .map(layer -> "io.cleave.%s.%s..".formatted(part.label(), layer))
                .toArray(String[]::new);
        classes()
                .that()
                .haveSimpleNameNotEndingWith("Application")
                .and()
                .doNotHaveSimpleName("package-info")
                .should()
                .resideInAnyPackage(packages)
                .check(classesOf(part));
        for (int layer = 0; layer < packages.length - 1; layer++) {
            noClasses()
                    .that()
                    .resideInAPackage(packages[layer])
                    .should()
                    .dependOnClassesThat()
                    .resideInAnyPackage(Arrays.copyOfRange(packages, layer + 1, packages.length))
                    .check(classesOf(part));
        }
    }

    private static void forbidIn(String layer, String... packages) {
        noClasses()
                .that()
                .resideInAPackage("io.cleave.node.%s..".formatted(layer))
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages)
                .check(classesOf(Part.NODE));
    }

    private static void forbid(Part part, List<String> packages) {
        noClasses()
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage(packages.toArray(String[]::new))
                .check(classesOf(part));
    }
}
