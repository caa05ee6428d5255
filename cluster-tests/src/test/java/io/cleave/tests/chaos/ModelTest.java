package io.cleave.tests.chaos;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.tests.harness.Commands;
import java.io.File;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Has Spin explore every state of the protocol's model, and shows that the model can fail. */
@Tag("long")
class ModelTest {
    private static final Path MODEL = Path.of("src/test/model/replication.pml").toAbsolutePath();

    @TempDir
    File folder;

    @ParameterizedTest
    @ValueSource(strings = {"REPLICATION", "CUT_OVER"})
    void noStateLosesAnAcknowledgedWrite(String scope) {
        String report = check(scope);
        System.out.println(report.lines()
                .filter(line -> line.contains("stored"))
                .findFirst()
                .orElseThrow());
        assertThat(report).contains("errors: 0").doesNotContain("Search not completed", "depth too small");
    }

    @ParameterizedTest
    @ValueSource(strings = {"ACK_EARLY", "PROMOTE_STALE", "SAME_EPOCH", "FORGET_ADMISSION", "CUT_OVER SKIP_SEAL"})
    void eachPlantedBugIsFound(String macros) {
        assertThat(check(macros)).contains("assertion violated", "errors: 1");
    }

    private String check(String macros) {
        run("spin -D%s -a".formatted(macros.replace(" ", " -D")), MODEL.toString());
        run("cc -O2 -w -DSAFETY -DNOREDUCE -DMEMLIM=4000 -o pan pan.c");
        return run("./pan -E -w25");
    }

    private String run(String words, String... more) {
        return Commands.run(new ProcessBuilder(Stream.concat(Stream.of(words.split(" ")), Stream.of(more))
                        .toList())
                .directory(folder));
    }
}
