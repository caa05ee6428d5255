package io.cleave.cli.load;

import io.cleave.cli.bulk.Place;
import java.io.Reader;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.exc.StreamReadException;
import tools.jackson.dataformat.csv.CsvMapper;
import tools.jackson.dataformat.csv.CsvReadFeature;
import tools.jackson.dataformat.csv.CsvSchema;

/** A row of a table, with no space around its cells. */
record Row(Place place, List<String> cells) {
    private static final CsvMapper CSV =
            CsvMapper.builder().enable(CsvReadFeature.TRIM_SPACES).build();

    /** Hands over the rows that hold anything, for as long as the reader wants more. */
    static void readAll(String file, Reader text, char separator, Predicate<Row> reader) {
        long line = 1;
        try (JsonParser parser = CSV.reader(CsvSchema.emptySchema().withColumnSeparator(separator))
                .createParser(text)) {
            for (boolean more = true; more && parser.nextToken() == JsonToken.START_ARRAY; line++) {
                Row row = new Row(new Place(file, line), new ArrayList<>());
                long breaks = 0;
                while (parser.nextToken() == JsonToken.VALUE_STRING) {
                    String cell = parser.getString();
                    breaks += cell.indexOf('\n') < 0 && cell.indexOf('\r') < 0
                            ? 0
                            : (cell + ".").lines().count() - 1;
                    row.cells.add(Spaces.strip(cell));
                }
                line += breaks;
                more = row.extent() == 0 || reader.test(row);
            }
        } catch (StreamReadException damage) {
            throw new Place(file, line)
                    .refusal(
                            "a quote in this row is not closed, or text follows the closing one. Write a quote inside a cell twice.");
        }
    }

    String cell(int index) {
        return index < cells.size() ? cells.get(index) : "";
    }

    /** The number of cells, up to the last that holds anything. */
    int extent() {
        int extent = cells.size();
        while (extent > 0 && cells.get(extent - 1).isEmpty()) {
            extent--;
        }
        return extent;
    }

    List<String> filled() {
        return cells.stream().filter(cell -> !cell.isEmpty()).toList();
    }
}
