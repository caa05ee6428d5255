package io.cleave.tests.bench;

import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The documents of a run, and words and ids to ask for. Words come as often as the text uses them. */
record Corpus(Path file, int size, List<String> words, List<JsonNode> sample) {
    static final String MAPPING = """
            {"properties": {"id": {"type": "keyword"}, "title": {"type": "text"}, "body": {"type": "text"},
                            "pos": {"type": "keyword"}, "subjects": {"type": "keyword"}, "length": {"type": "integer"},
                            "views": {"type": "long"}, "updated": {"type": "date"}}}""";

    private static final int SAMPLE = 5000;
    private static final int VOCABULARY = 50_000;
    private static final Pattern WORD = Pattern.compile("\\b[a-z]{4,}\\b");

    /** The first documents of a file with the fields of {@link #MAPPING}, or without one, generated ones. */
    static Corpus write(Path file, @Nullable Path source, int size) throws IOException {
        Random random = new Random(1);
        List<JsonNode> sample = new ArrayList<>();
        int written = 0;
        try (Stream<String> lines = source == null
                        ? IntStream.range(0, size).mapToObj(number -> generate(number, random))
                        : Files.lines(source);
                Writer out = Files.newBufferedWriter(file)) {
            for (Iterator<String> each = lines.limit(size).iterator(); each.hasNext(); ) {
                String line = each.next();
                out.append(line).append('\n');
                if (written++ < SAMPLE) {
                    sample.add(JsonMapper.shared().readTree(line));
                }
            }
        }
        List<String> words = sample.stream()
                .flatMap(document ->
                        WORD.matcher(document.path("body").asString("")).results())
                .map(match -> match.group())
                .toList();
        return new Corpus(file, written, words, sample);
    }

    private static String generate(int number, Random random) {
        String body = Stream.generate(() -> madeUpWord(random, VOCABULARY))
                .limit(random.nextInt(10, 70))
                .collect(Collectors.joining(" "));
        return JsonMapper.shared()
                .writeValueAsString(new TreeMap<>(Map.of(
                        "id", "d" + number,
                        "title", madeUpWord(random, VOCABULARY),
                        "body", body,
                        "pos", List.of("n", "a", "vt", "adv").get(random.nextInt(4)),
                        "subjects", List.of(madeUpWord(random, 200)),
                        "length", body.length(),
                        "views", random.nextInt(1 << random.nextInt(1, 16)),
                        "updated",
                                Instant.parse("2026-01-01T00:00:00Z")
                                        .plusSeconds(random.nextInt(365 * 86_400))
                                        .toString())));
    }

    /** By Zipf's law, as in a language. */
    private static String madeUpWord(Random random, int vocabulary) {
        StringBuilder word = new StringBuilder();
        for (int rest = 100 + (int) Math.pow(vocabulary, random.nextDouble()); rest > 0; rest /= 60) {
            word.append("bdfgklmnprst".charAt(rest % 12)).append("aeiou".charAt(rest / 12 % 5));
        }
        return word.toString();
    }

    String words(Random random, int count) {
        return random.ints(count, 0, words.size()).mapToObj(words::get).collect(Collectors.joining(" "));
    }

    String phrase(Random random) {
        int first = random.nextInt(words.size() - 1);
        return words.get(first) + " " + words.get(first + 1);
    }

    JsonNode document(Random random) {
        return sample.get(random.nextInt(sample.size()));
    }

    String id(Random random) {
        return document(random).path("id").asString();
    }
}
