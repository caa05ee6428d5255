package io.cleave.cli.load;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.cli.Cleave;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.Size;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** What documents a file comes to, as {@code --dry-run} prints them. */
class ReadingTest {
    private static final String DOCUMENTS = """
            {"name":"Café","zip":"01234","unit_price":1234.5,"open":true,"since":"2024-03-15"}
            {"name":"a, b","zip":"90210","unit_price":-0.75,"open":false,"since":"2023-11-02"}
            """;

    private record Result(int status, String documents, String notes) {}

    private static Result read(String name, byte[] content, String... options) {
        try {
            Path file = Files.write(Files.createTempFile("reading", name), content);
            StringWriter out = new StringWriter();
            StringWriter err = new StringWriter();
            int status = Cleave.commandLine()
                    .setOut(new PrintWriter(out))
                    .setErr(new PrintWriter(err))
                    .execute(Stream.concat(
                                    Stream.of("load", "-c", "x", "--dry-run", file.toString()), Stream.of(options))
                            .toArray(String[]::new));
            Files.delete(file);
            return new Result(status, out.toString(), err.toString().replace(file.toString(), "FILE"));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static Result read(String name, String content, String... options) {
        return read(name, content.getBytes(UTF_8), options);
    }

    @ParameterizedTest
    @ValueSource(chars = {'\u00a0', '\u2007', '\u202f', '\u2009', '\u3000', '\u200b', '\u2060', '\ufeff', '\u0085'})
    void everyKindOfSpaceAroundACellIsSpace(char space) {
        String table = "n~,day,~ok\n1~,~,true\n~,2024-03-15~,~false\n~,~,~\n".replace('~', space);

        assertThat(read(".csv", table).documents())
                .isEqualTo("{\"n\":1,\"ok\":true}\n{\"day\":\"2024-03-15\",\"ok\":false}\n");
        assertThat(read(".ndjson", "{\"n\":1}~\n~\n{\"n\":2}\n".replace('~', space))
                        .documents())
                .isEqualTo("{\"n\":1}\n{\"n\":2}\n");
    }

    @ParameterizedTest
    @ValueSource(chars = {'\u00a0', '\u2007', '\u202f', '\u2009'})
    void aSpaceOfAnotherWidthMayStandInANumberOrADateAndStaysInText(char space) {
        assertThat(read(".csv", "n,at,name\n1~234,5~Mar~2024 1:30~PM,a~b\n".replace('~', space))
                        .documents())
                .isEqualTo("{\"n\":1234,\"at\":\"2024-03-05T13:30:00\",\"name\":\"a~b\"}\n".replace('~', space));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "name,zip,unit_price,open,since\nCafé,01234,1234.5,true,2024-03-15\n\"a, b\",90210,-0.75,false,2023-11-02\n",
                "\ufeffNAME;Zip;Unit Price;Open;Since\r\nCafé;01234;1.234,5;TRUE;15.03.2024\r\n;;;;\r\na, b;90210;-0,75;False;02.11.2023",
                "Shops\n\nname\tzip\tunit_price\topen\tsince\rCafe\u0301\t01234\t1,234.5\ttrue\t3/15/2024\ra, b\t90210\t(0.75)\tfalse\t11/2/2023\r",
                "sep=|\nname|zip|unit_price|open|since|\n||$|||\nCafé|01234|1234.5|true|15 Mar 2024|\na, b|90210|\u22120.75|false|2 Nov 2023|\nTotal||1233.75|||\n",
                "name, zip, unit_price, open, since\n Café , 01234, \"1,234.5\", true, 2024/03/15\n \n\"a, b\", 90210, -.75, false, 2023/11/02\n"
            })
    void aTableAsPeopleSaveItGivesTheSameDocuments(String table) {
        assertThat(read(".csv", table).documents).isEqualTo(DOCUMENTS);
    }

    @Test
    void jsonInEveryLayoutGivesTheSameDocuments() {
        List<String> records = DOCUMENTS.lines().toList();
        for (String layout : List.of(
                "%s\r\n\r\n%s",
                "// shops\n[%s,\n%s,]",
                "{\"index\":{}}\n%s\n{\"create\":{\"_id\":\"2\"}}\n%s\n",
                "{\"_id\":\"1\",\"_source\":%s}\n{\"_source\":%s,\"_index\":\"old\"}\n")) {
            assertThat(read(".json", layout.formatted(records.toArray())).documents)
                    .as(layout)
                    .isEqualTo(DOCUMENTS);
        }
        assertThat(read(".txt", DOCUMENTS.replace(",\"", ",\n  \"")).documents).isEqualTo(DOCUMENTS);
        assertThat(read(".json", "{\"n\":2,\"data\":[%s,%s]}".formatted(records.toArray()), "--records", "data")
                        .documents)
                .isEqualTo(DOCUMENTS);
    }

    @Test
    void numbersKeepTheirDigitsAndEveryValueDecidesTheType() {
        Result result = read(
                ".json",
                "[{\"a\": 1, \"b\": 1, \"c\": \"2024-01-01\"}, {\"a\": 1.10, \"b\": 12345678901234567890, \"c\": \"soon\", \"d\": 1e3}]");

        assertThat(result.documents).contains("{\"a\":1.10,\"b\":12345678901234567890,\"c\":\"soon\",\"d\":1e3}");
        assertThat(result.notes).contains("a (double), b (keyword), c (text), d (double)");
        assertThat(read(".csv", "zip,n\n" + "12345,1\n".repeat(5000) + "01234,n/a\n").documents)
                .startsWith("{\"zip\":\"12345\",\"n\":1}")
                .endsWith("{\"zip\":\"01234\"}\n");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '>',
            value = {
                "2024-03-15 08:05 > 2024-03-15T08:05:00",
                "2024-03-15T08:05:01.250+02:00 > 2024-03-15T08:05:01.25+02:00",
                "3/15/2024 8:05 PM > 2024-03-15T20:05:00",
                "15.03.2024 18:05:09 > 2024-03-15T18:05:09",
                "2024-03-15T08:05:01Z > 2024-03-15T08:05:01Z",
                "2024-02-30 > 2024-02-30",
                "+15551234 > +15551234"
            })
    void timesBecomeIsoAndWhatIsNoDateStaysAsItIs(String cell, String value) {
        assertThat(read(".csv", "at,n\n" + cell + ",1\n").documents)
                .isEqualTo("{\"at\":\"%s\",\"n\":1}\n".formatted(value));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '>',
            value = {
                "a,b|x,01/02/2024 > FILE:2: \"01/02/2024\" > --date-format M/d/yyyy > \"b\":\"2024-01-02\"",
                "a;b|x;1.234 > FILE:2: \"1.234\" > --decimal comma > \"b\":1234",
                "x,7|y,8 > FILE:1: this may not be the header > --columns a,b > {\"a\":\"x\",\"b\":7}",
                "Name,name|x,y > columns 1 and 2 > --keep-names > {\"Name\":\"x\",\"name\":\"y\"}",
                "{\"data\":[{\"a\":1},{\"a\":2}]} > --records data > --records data > {\"a\":2}"
            })
    void anAmbiguousFileNamesTheCauseAndTheOptionSettlesIt(String lines, String cause, String option, String document) {
        Result refused = read(".txt", lines.replace('|', '\n'));

        assertThat(refused.status).isEqualTo(1);
        assertThat(refused.documents).isEmpty();
        assertThat(refused.notes).contains(cause, option.split(" ", -1)[0]);
        assertThat(read(".txt", lines.replace('|', '\n'), option.split(" ", -1)).documents)
                .contains(document);
    }

    @Test
    void aRejectedRowIsNamedByTheLineOnWhichItStarts() {
        Result result =
                read(".csv", "a,n\r\n\"two\r\nlines\",1\r\n\r\nx,2,3\r\ny,many\r\nz,4\r\n", "--type", "n=number");

        assertThat(result.status).isEqualTo(3);
        assertThat(result.notes)
                .contains(
                        "FILE:5: rejected: the header has 2 cells",
                        "FILE:6: rejected: \"many\" in the column n is not a number");
        assertThat(result.documents).hasLineCount(2);
    }

    @Test
    void damageThatHidesWhereRecordsEndLoadsNothing() {
        assertThat(read(".csv", "a,b\nx,y\n\"open,z\nv,w\n"))
                .matches(result -> result.documents.isEmpty() && result.notes.contains("FILE:3: a quote"));
        assertThat(read(".json", "[{\"a\":1},\n{\"a\":"))
                .matches(result -> result.documents.isEmpty() && result.notes.contains("FILE:2: not valid JSON"));
    }

    @Test
    void anotherEncodingIsReadByItsMarkOrItsName() {
        byte[] latin = "a\nCafé\n".getBytes(Charset.forName("windows-1252"));

        assertThat(read(".csv", latin).notes).contains("FILE is not UTF-8 text", "--encoding");
        assertThat(read(".csv", latin, "--encoding", "windows-1252").documents).contains("Café");
        assertThat(read(".csv", "\ufeffa\nCafé\n".getBytes(Charset.forName("UTF-16LE"))).documents)
                .isEqualTo("{\"a\":\"Café\"}\n");
    }

    @Property(tries = 200, seed = "1")
    void quotedCellsComeThroughWhateverTheyHold(
            @ForAll @Size(min = 1, max = 6)
                    List<@StringLength(max = 8) @Chars({'a', ',', ';', '"', '\n', '\t', '|', ' ', '\\'}) String>
                            cells) {
        String table = cells.stream()
                .map(cell -> "row,\"<" + cell.replace("\"", "\"\"") + ">\"\n")
                .collect(Collectors.joining("", "kind,text\n", ""));

        assertThat(read(".csv", table)
                        .documents
                        .lines()
                        .map(line ->
                                JsonMapper.shared().readTree(line).path("text").asString()))
                .containsExactlyElementsOf(
                        cells.stream().map(cell -> "<" + cell + ">").toList());
    }
}
