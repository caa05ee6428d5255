package io.cleave.cli.load;

import static java.util.Objects.requireNonNull;

import io.cleave.cli.terminal.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** The files of one load, and what the first pass has learnt of them. */
final class Survey implements AutoCloseable {
    private final FormatOptions options;
    private final Console console;
    private final Columns columns;
    private final JsonFields jsonFields = new JsonFields();
    private final Map<Input, RecordFile> files = new LinkedHashMap<>();
    private final List<Input> inputs = new ArrayList<>();

    Survey(FormatOptions options, KnownFields known, Console console) {
        this.options = options;
        this.console = console;
        this.columns = new Columns(options, known);
    }

    void read(List<Path> paths) throws IOException {
        for (Path path : paths) {
            inputs.add(Input.of(path, options.encoding));
        }
        for (Input input : inputs) {
            String head = input.head();
            files.put(
                    input,
                    isJson(input, head)
                            ? new JsonFile(input, head, options, jsonFields)
                            : new CsvFile(input, head, options, columns, console::note));
        }
        pass(RecordFile::survey, () -> "reading");
    }

    private boolean isJson(Input input, String head) {
        if (options.format != null) {
            return options.format != FormatOptions.Format.CSV;
        }
        return input.hasExtension("json", "ndjson", "jsonl")
                || (!input.hasExtension("csv", "tsv")
                        && (head.stripLeading().startsWith("{")
                                || head.stripLeading().startsWith("[")));
    }

    /** Settles how the files are read, given the collection's mapping, and returns the type of each field. */
    Map<String, FieldType> settle(KnownFields known, Consumer<String> notes) {
        Map<String, FieldType> types = new LinkedHashMap<>(columns.settle(known, notes));
        jsonFields.types(known, notes).forEach((path, type) -> types.merge(path, type, FieldType::widenedBy));
        types.forEach((path, type) -> {
            String mapped = known.definitionOf(path).path("type").asString("");
            if (type == FieldType.DOUBLE
                    && Set.of("long", "integer", "short", "byte").contains(mapped)) {
                notes.accept("%s is mapped as %s, so searches do not see the fractions that it has here"
                        .formatted(path, mapped));
            } else if (type == FieldType.LONG
                    && mapped.equals("date")
                    && !known.definitionOf(path).has("format")) {
                notes.accept(
                        "%s is mapped as a date, so its numbers count as milliseconds since 1970, not as a spreadsheet's days"
                                .formatted(path));
            }
        });
        return types;
    }

    void send(Sink sink, Supplier<String> label) throws IOException {
        pass(file -> file.send(sink), label);
    }

    private void pass(Consumer<RecordFile> action, Supplier<String> label) throws IOException {
        long[] starts = new long[inputs.size() + 1];
        for (int index = 0; index < inputs.size(); index++) {
            starts[index + 1] = starts[index] + inputs.get(index).size();
        }
        for (int index = 0; index < inputs.size(); index++) {
            long start = starts[index];
            inputs.get(index)
                    .onProgress(read -> console.progress((double) (start + read) / starts[inputs.size()], label));
            action.accept(requireNonNull(files.get(inputs.get(index))));
        }
    }

    @Override
    public void close() throws IOException {
        console.clear();
        for (Input input : inputs) {
            input.close();
        }
    }
}
