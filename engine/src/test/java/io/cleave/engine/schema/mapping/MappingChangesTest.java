package io.cleave.engine.schema.mapping;

import static io.cleave.engine.TestCollection.object;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MappingChangesTest {
    private static Map<String, Object> mapping(String json) {
        return MappingJson.merge(Map.of(), Map.of(), object(json.replaceAll("@(\\w+)", "type: '$1'")));
    }

    /** In the JSON, {@code @long} stands for that type. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
{properties: {a: {@text}}} | {properties: {a: {@text}, b: {@ip}}} | {properties: {a: {@long}}} | {properties: {a: {@long}, b: {@ip}}}
{properties: {a: {@text}}} | {properties: {a: {@text, fields: {raw: {@keyword}}}}} | {properties: {a: {@text, analyzer: 'english', fields: {n: {@long}}}}} | {properties: {a: {@text, analyzer: 'english', fields: {n: {@long}, raw: {@keyword}}}}}
{properties: {a: {@text}}} | {dynamic: 'strict', runtime: {r: {@long}}, properties: {a: {@text}}} | {properties: {a: {@long}}} | {dynamic: 'strict', runtime: {r: {@long}}, properties: {a: {@long}}}
{properties: {a: {@keyword}}} | {properties: {a: {@keyword, ignore_above: 5}}} | {properties: {a: {@keyword, ignore_above: 9}}} | {properties: {a: {@keyword, ignore_above: 9}}}
{properties: {a: {@text}}} | {properties: {a: {@text}, b: {@keyword, ignore_above: 5}}} | {properties: {b: {@long}}} | {properties: {b: {@long}}}
{runtime: {r: {@long}}, properties: {a: {@text}}} | {properties: {a: {@text}}} | {runtime: {r: {@long}}, properties: {a: {@long}}} | {properties: {a: {@long}}}
""")
    void aChangeIsCarriedOverUnlessTheOtherMappingSaysOtherwise(
            String before, String after, String onto, String expected) {
        assertThat(MappingChanges.carriedOver(mapping(before), mapping(after), mapping(onto)))
                .isEqualTo(mapping(expected));
    }
}
