package io.cleave.cli.load;

import io.cleave.cli.bulk.Document;
import io.cleave.cli.bulk.Place;
import io.cleave.cli.load.FormatOptions.ColumnType;
import io.cleave.cli.terminal.CommandException;
import io.cleave.cli.terminal.Console;
import java.text.Normalizer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/** Makes a document of each row of a table. */
final class CsvFile implements RecordFile {
    private static final Pattern TOTAL = Pattern.compile("(?i)(grand )?totals?:?|sum:?");

    private final Input input;
    private final Columns all;
    private final Consumer<String> notes;
    private final TableShape shape;
    private final List<Column> columns = new ArrayList<>();
    private final int idColumn;
    private long totalsLine = -1;

    CsvFile(Input input, String head, FormatOptions options, Columns all, Consumer<String> notes) {
        this.input = input;
        this.all = all;
        this.notes = notes;
        shape = TableShape.of(input.toString(), head, options, notes);
        for (String heading : shape.headings()) {
            Column column =
                    all.named(heading.isEmpty() ? "column_" + (columns.size() + 1) : heading, shape.separator());
            if (columns.contains(column)) {
                throw new CommandException(
                        "%s: columns %d and %d would both be the field %s. Rename one, or see --keep-names."
                                .formatted(input, columns.indexOf(column) + 1, columns.size() + 1, column.name()));
            }
            columns.add(column);
        }
        idColumn = IntStream.range(0, columns.size())
                .filter(index -> options.id == null
                        ? columns.get(index).name().equals("_id")
                        : Columns.sameName(columns.get(index).name(), options.id))
                .findFirst()
                .orElse(-1);
        if (options.id != null && idColumn < 0 && !columns.isEmpty()) {
            throw new CommandException(
                    "%s has no column %s, which --id names; it has %s".formatted(input, options.id, shape.headings()));
        }
    }

    private void forEachRow(Consumer<Row> action) {
        input.read(text -> {
            Row.readAll(input.toString(), text, shape.separator(), row -> {
                // Files that were joined end to end repeat their header.
                if (row.place().line() >= shape.firstLine()
                        && row.place().line() != totalsLine
                        && !row.cells().equals(shape.headings())) {
                    action.accept(row);
                }
                text.endRecord();
                return true;
            });
            return this;
        });
    }

    @Override
    public void survey() {
        // One row behind, because the last may be no record.
        Deque<Row> held = new ArrayDeque<>();
        AtomicReference<@Nullable Place> firstShort = new AtomicReference<>();
        forEachRow(row -> {
            if (flaw(row) == null) {
                if (!held.isEmpty()) {
                    survey(held.remove());
                }
                held.add(row);
                if (row.cells().size() < columns.size()
                        && !shape.headings().get(row.cells().size()).isEmpty()) {
                    firstShort.compareAndSet(null, row.place());
                }
            }
        });
        for (Row last : held) {
            if (isTotals(last)) {
                totalsLine = last.place().line();
                notes.accept(last.place() + ": left out as a row of totals");
            } else {
                survey(last);
            }
        }
        if (firstShort.get() != null) {
            notes.accept(firstShort.get()
                    + ": this row, and any like it, has fewer cells than the header; its last columns get no value");
        }
    }

    private void survey(Row row) {
        for (int index = 0; index < row.extent(); index++) {
            if (!row.cell(index).isEmpty()) {
                columns.get(index).add(row.place(), row.cell(index));
            }
        }
    }

    /** A label, and then no word. */
    private static boolean isTotals(Row row) {
        List<String> filled = row.filled();
        return filled.size() > 1
                && TOTAL.matcher(filled.getFirst()).matches()
                && filled.stream().skip(1).allMatch(cell -> cell.chars().noneMatch(Character::isLetter));
    }

    private @Nullable String flaw(Row row) {
        if (row.extent() > columns.size() || (row.cells().size() == 1 && columns.size() > 1)) {
            return "the header has %d cells, and this row has %d"
                    .formatted(columns.size(), row.cells().size());
        }
        return idColumn >= 0 && row.cell(idColumn).isEmpty()
                ? "%s is empty, and should hold the id"
                        .formatted(columns.get(idColumn).name())
                : null;
    }

    @Override
    public void send(Sink sink) {
        forEachRow(row -> {
            List<String> flaws = new ArrayList<>(Stream.ofNullable(flaw(row)).toList());
            String source = flaws.isEmpty() ? JsonFile.write(json -> write(row, json, flaws)) : "";
            if (flaws.isEmpty()) {
                sink.accept(new Document(row.place(), idColumn < 0 ? null : row.cell(idColumn), null, source));
            } else {
                sink.reject(row.place(), String.join("; ", flaws));
            }
        });
    }

    private void write(Row row, JsonGenerator json, List<String> flaws) {
        json.writeStartObject();
        for (int index = 0; index < columns.size(); index++) {
            String name = columns.get(index).name();
            String cell = row.cell(index);
            if (cell.isEmpty() || name.equals("_id")) {
                continue;
            }
            Spelling spelling = all.spellingOf(columns.get(index));
            String value = spelling == null ? Normalizer.normalize(cell, Normalizer.Form.NFC) : spelling.read(cell);
            if (spelling == null || (value != null && spelling.type() == ColumnType.DATE)) {
                json.writeStringProperty(name, value);
            } else if (value != null) {
                json.writeName(name).writeRawValue(value);
            } else if (!Column.isAbsent(cell)) {
                flaws.add("%s in the column %s is not a %s"
                        .formatted(
                                Console.quote(cell),
                                name,
                                spelling.type().name().toLowerCase(Locale.ROOT)));
            }
        }
        json.writeEndObject();
    }
}
