package io.cleave.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What the user says about the files. Whatever is left out is worked out from them. */
final class FormatOptions {
    enum Format {
        CSV,
        JSON,
        NDJSON
    }

    enum Decimal {
        POINT,
        COMMA
    }

    enum ColumnType {
        TEXT,
        NUMBER,
        DATE,
        BOOLEAN
    }

    @Option(
            names = "--id",
            paramLabel = "FIELD",
            description = "The field that holds each record's id. Default: _id, or else a new id")
    @Nullable
    String id;

    @Option(
            names = "--format",
            paramLabel = "FORMAT",
            description = "csv, json or ndjson. Default: by name and content")
    @Nullable
    Format format;

    @Option(
            names = "--encoding",
            paramLabel = "NAME",
            description = "Of a file with no byte-order mark. Default: UTF-8")
    Charset encoding = UTF_8;

    @Option(
            names = "--records",
            paramLabel = "KEY",
            description = "JSON: the key of the list of records, in a file that is one object.")
    @Nullable
    String records;

    @Option(names = "--separator", paramLabel = "CHAR", description = "CSV: what parts the cells.")
    @Nullable
    Character separator;

    @Option(names = "--header-line", paramLabel = "N", description = "CSV: the line that names the columns.")
    @Nullable
    Integer headerLine;

    @Option(
            names = "--columns",
            paramLabel = "NAME",
            split = ",",
            description = "CSV: the columns of a file with no header.")
    List<String> columns = new ArrayList<>();

    @Option(names = "--keep-names", description = "CSV: does not turn a column such as Unit Price into unit_price.")
    boolean keepNames;

    @Option(
            names = "--type",
            paramLabel = "COLUMN=TYPE",
            description = "CSV: text, number, date or boolean. A row that does not fit is rejected.")
    Map<String, ColumnType> types = new LinkedHashMap<>();

    @Option(names = "--decimal", paramLabel = "MARK", description = "CSV: point or comma.")
    @Nullable
    Decimal decimal;

    @Option(
            names = "--date-format",
            paramLabel = "PATTERN",
            description = "CSV: such as d/M/yyyy or M/d/yy. A time may follow the date.")
    @Nullable
    String dateFormat;
}
