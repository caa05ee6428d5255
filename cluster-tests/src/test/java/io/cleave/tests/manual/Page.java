package io.cleave.tests.manual;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.assertj.core.util.Files;

/** A page of the manual, as its fenced blocks. */
record Page(Path file, List<Page.Example> examples) {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^```(\\w*)\n(.*?)^```$(?:\\s*^```json\n(.*?)^```$)?");

    /** The answer is the JSON block that follows the example at once; it is empty if there is none. */
    record Example(String language, String text, String answer) {}

    static Page read(Path file) {
        return new Page(
                file,
                BLOCK.matcher(Files.contentOf(file.toFile(), UTF_8))
                        .results()
                        .map(block -> new Example(block.group(1), block.group(2), Objects.toString(block.group(3), "")))
                        .toList());
    }

    List<Example> examples(String language) {
        return examples.stream()
                .filter(example -> example.language.equals(language))
                .toList();
    }

    @Override
    public String toString() {
        return file.getFileName().toString();
    }
}
