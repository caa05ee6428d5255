package io.cleave.cli.load;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.StringWriter;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.json.JsonMapper;

/** Finds the records of a JSON file: one a line, or in any layout, alone or in a list. */
final class JsonFile implements RecordFile {
    private static final JsonFactory FORGIVING = JsonFactory.builder()
            .enable(
                    JsonReadFeature.ALLOW_TRAILING_COMMA,
                    JsonReadFeature.ALLOW_JAVA_COMMENTS,
                    JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .disable(StreamReadFeature.INCLUDE_SOURCE_IN_LOCATION)
            .build();

    private final Input input;
    private final FormatOptions options;
    private final JsonFields fields;
    private final boolean byLine;

    JsonFile(Input input, String head, FormatOptions options, JsonFields fields) {
        this.input = input;
        this.options = options;
        this.fields = fields;
        // The second line may speak for a first that is damaged.
        boolean looksByLine = !head.stripLeading().startsWith("[")
                && head.lines()
                        .filter(line -> !isBlank(line))
                        .limit(2)
                        .anyMatch(line ->
                                line.startsWith("{") && Spaces.strip(line).endsWith("}"));
        byLine = options.records == null
                && (options.format == null ? looksByLine : options.format == FormatOptions.Format.NDJSON);
    }

    @Override
    public void survey() {
        final class Survey implements Sink {
            long count;

            @Nullable
            Document first;

            @Override
            public void accept(Document document) {
                first = count++ == 0 ? document : null;
                fields.add(document);
            }

            @Override
            public void reject(Place place, String reason) {
                // The second pass reports it.
            }
        }
        Survey survey = new Survey();
        send(survey);
        if (survey.first != null
                && options.format == null
                && options.records == null
                && !input.head().stripLeading().startsWith("[")) {
            refuseWrapper(survey.first);
        }
    }

    private static void refuseWrapper(Document only) {
        JsonMapper.shared().readTree(only.source()).forEachEntry((key, value) -> {
            if (value.isArray() && value.size() > 1 && value.path(0).isObject()) {
                throw only.place()
                        .refusal(
                                "the file is one object, with a list under %s. Give --records %s to load each item, or --format json to load one document."
                                        .formatted(Console.quote(key), key));
            }
        });
    }

    @Override
    public void send(Sink sink) {
        JsonRecords records = new JsonRecords(options.id, sink);
        input.read(text -> {
                    if (byLine) {
                        readLines(text, records);
                    } else {
                        readValues(text, records);
                    }
                    return records;
                })
                .end();
    }

    private static boolean isBlank(String line) {
        return Spaces.strip(line).isEmpty() || line.startsWith("//");
    }

    private void readLines(Input.Text text, JsonRecords records) throws IOException {
        BufferedReader lines = new BufferedReader(text, 1 << 16);
        long number = 0;
        for (String line; (line = lines.readLine()) != null; text.endRecord()) {
            number++;
            if (!isBlank(line)) {
                records.add(new Place(input.toString(), number), Spaces.strip(line));
            }
        }
    }

    private void readValues(Input.Text text, JsonRecords records) {
        try (JsonParser parser = FORGIVING.createParser(ObjectReadContext.empty(), text)) {
            try {
                while (parser.nextToken() != null) {
                    if (options.records != null) {
                        readWrapper(parser, text, records);
                    } else {
                        readList(parser, text, records);
                    }
                }
            } catch (StreamReadException | StreamConstraintsException damage) {
                throw new Place(input.toString(), parser.currentLocation().getLineNr())
                        .refusal(JsonRecords.describe(damage));
            }
        }
    }

    private void readWrapper(JsonParser parser, Input.Text text, JsonRecords records) {
        boolean found = false;
        for (String key; (key = parser.nextName()) != null; parser.skipChildren()) {
            parser.nextToken();
            if (key.equals(options.records)) {
                readList(parser, text, records);
                found = true;
            }
        }
        if (!found) {
            throw new CommandException(
                    "%s is not an object with the key %s, which --records names".formatted(input, options.records));
        }
    }

    /** A value that is no list is a list of itself. */
    private void readList(JsonParser parser, Input.Text text, JsonRecords records) {
        boolean list = parser.isExpectedStartArrayToken();
        for (boolean more = !list || parser.nextToken() != JsonToken.END_ARRAY;
                more;
                more = list && parser.nextToken() != JsonToken.END_ARRAY) {
            records.add(
                    new Place(input.toString(), parser.currentTokenLocation().getLineNr()),
                    write(json -> copy(parser, json)));
            text.endRecord();
        }
    }

    static String write(Consumer<JsonGenerator> content) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = FORGIVING.createGenerator(ObjectWriteContext.empty(), text)) {
            content.accept(json);
        }
        return text.toString();
    }

    /** Copies the value at which the parser stands. Numbers keep their digits. */
    static void copy(JsonParser from, JsonGenerator to) {
        int depth = 0;
        do {
            JsonToken token = from.currentToken();
            depth += token.isStructStart() ? 1 : token.isStructEnd() ? -1 : 0;
            if (token.isNumeric()) {
                to.writeNumber(from.getString());
            } else {
                to.copyCurrentEvent(from);
            }
        } while (depth > 0 && from.nextToken() != null);
    }
}
