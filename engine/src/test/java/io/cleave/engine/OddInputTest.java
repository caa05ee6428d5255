package io.cleave.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cleave.engine.schema.mapping.TokenReport;
import io.cleave.engine.support.json.Json;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Valid requests in which a value or two have been replaced are answered or refused. None meets an exception that nobody expected. */
class OddInputTest {
    private static final List<Object> VALUES =
            Options.asList(TestCollection.object("""
{all: [0, -1, 1, 0.5, 2147483647, 1e300, true, '', 'x', '*', '(', 'absent', 'kind', 'price', 'at', 'ip', 'place', 'note', 'span', 'area', 'parts', 'parts.tag', 'day', 'twice',
 '_count', '_key', '_index', '_id', 'a>b', 'return null', 'return [:]', [], ['x'], [1, 2], {}, {a: 1}]}""").get("all"));

    private static final TestCollection SALES = TestCollection.of(
                    "{}",
                    """
{runtime: {day: {type: 'keyword', script: 'emit(params._source.kind)'}, twice: {type: 'double', script: 'emit($("price", 0) * 2)'}},
 properties: {kind: {type: 'keyword'}, price: {type: 'long'}, at: {type: 'date'}, ip: {type: 'ip'}, place: {type: 'geo_point'}, note: {type: 'text'},
  span: {type: 'long_range'}, area: {type: 'geo_shape'}, parts: {type: 'nested', properties: {tag: {type: 'keyword'}}}}}""",
                    List.of(
                            "{kind: 'hat', price: 10, at: '2026-01-01', ip: '10.0.0.1', place: '52,13', note: 'red wool', span: {gte: 1, lt: 9}, area: 'POINT (1 2)', parts: [{tag: 'x'}]}",
                            "{kind: 'bag', price: [-5, 20], at: '2026-01-04', note: 'red'}",
                            "{price: 7}"))
            .resharded(2, false);

    private static final List<String> AGGREGATIONS = """
rare_terms: {field: 'kind', max_doc_count: 2, missing: 'x', include: 'h.*'}
multi_terms: {terms: [{field: 'kind', missing: 'x'}, {field: 'price'}], size: 3, order: {_key: 'asc'}}
terms: {field: 'price', script: '_value', value_type: 'long', missing: 1, min_doc_count: 0}
significant_terms: {field: 'kind', min_doc_count: 1, gnd: {}, background_filter: {match_all: {}}}
significant_text: {field: 'note', min_doc_count: 1, filter_duplicate_text: true, source_fields: ['note']}
auto_date_histogram: {field: 'at', buckets: 4, time_zone: 'Asia/Tokyo', missing: '2020'}
variable_width_histogram: {field: 'price', buckets: 2}
histogram: {field: 'span', interval: 2, offset: 1, hard_bounds: {min: 0, max: 9}}
ip_range: {field: 'ip', ranges: [{mask: '10.0.0.0/16'}, {from: '10.1.0.2'}]}
ip_prefix: {field: 'ip', prefix_length: 24, is_ipv6: false}
geohash_grid: {field: 'area', precision: 2, bounds: {top_left: '60,0', bottom_right: '0,20'}}
composite: {sources: [{t: {geotile_grid: {field: 'place', precision: 1}}}, {d: {terms: {field: 'day', order: 'desc'}}}], after: {t: '1/0/0', d: 'c'}}
geo_distance: {field: 'place', origin: '52,13', unit: 'km', ranges: [{to: 100}]}
geo_bounds: {field: 'place', missing: '0,0'}
diversified_sampler: {field: 'kind', shard_size: 2}, aggs: {t: {top_metrics: {metrics: {field: 'price'}, sort: {at: 'desc'}}}}
nested: {path: 'parts'}, aggs: {r: {reverse_nested: {path: 'parts'}, aggs: {c: {cardinality: {field: 'day'}}}}}
percentile_ranks: {field: 'twice', values: [20], hdr: {number_of_significant_value_digits: 2}}
boxplot: {field: 'price', compression: 50}
string_stats: {field: 'kind', show_distribution: true}
matrix_stats: {fields: ['price', 'at'], missing: {price: 1}}
t_test: {a: {field: 'price'}, b: {field: 'twice'}, type: 'homoscedastic'}
top_hits: {sort: {_script: {type: 'number', script: '_score'}}, fields: ['day'], script_fields: {s: {script: '1'}}}
scripted_metric: {init_script: 'state.n = 0', map_script: 'state.n++', combine_script: 'state.n', reduce_script: 'states'}
date_histogram: {field: 'at', calendar_interval: 'day'}, aggs: {r: {rate: {field: 'price', unit: 'hour'}}, d: {derivative: {buckets_path: 'r', unit: 'day', format: '0.0'}}}
date_histogram: {field: 'at', calendar_interval: 'day'}, aggs: {p: {percentiles: {field: 'price'}}, m: {moving_percentiles: {buckets_path: 'p', window: 2, shift: 1}}, f: {moving_fn: {buckets_path: 'p.50', window: 2, script: 'values.length'}}}
terms: {field: 'kind'}, aggs: {h: {terms: {field: 'price'}}, m: {percentiles_bucket: {buckets_path: 'h>_count', percents: [50]}}, s: {bucket_sort: {sort: ['_key'], from: 1}}, b: {bucket_script: {buckets_path: {x: 'm[50]'}, script: 'params.x'}}}
""".lines().toList();

    private static final List<String> FILTERS = """
type: 'min_hash', hash_count: 2, bucket_count: 4, hash_set_size: 1
type: 'pattern_capture', patterns: ['(a)'], preserve_original: true
type: 'multiplexer', filters: ['lowercase, stop'], preserve_original: false
type: 'condition', filter: ['uppercase'], script: {source: 'token.keyword'}
type: 'word_delimiter_graph', type_table: ['- => ALPHA'], protected_words: ['a']
type: 'stemmer_override', rules: ['a => b']
type: 'synonym', format: 'wordnet', synonyms: ["s(100000001,1,'a',v,1,0).", "s(100000001,2,'b',v,1,0)."]
type: 'synonym_graph', synonyms: ['a, b c'], expand: false
type: 'phonetic', encoder: 'beider_morse', languageset: ['english'], name_type: 'generic'
type: 'phonetic', encoder: 'soundex'
type: 'icu_transform', id: 'Any-Upper', dir: 'reverse'
type: 'icu_folding', unicode_set_filter: '[^a]'
type: 'dictionary_decompounder', word_list: ['a'], min_word_size: 1, min_subword_size: 1, max_subword_size: 2
type: 'nori_part_of_speech', stoptags: ['NR']
type: 'delimited_payload', delimiter: '-', encoding: 'int'
type: 'stemmer', language: 'light_nynorsk'
""".lines().toList();

    private static Object changed(Object json, Random random) {
        if (json instanceof Map<?, ?> object && !object.isEmpty() && random.nextInt(12) > 0) {
            Map<String, Object> copy = new LinkedHashMap<>(Json.asObject(object));
            copy.compute(
                    List.copyOf(copy.keySet()).get(random.nextInt(copy.size())), (_, value) -> changed(value, random));
            return copy;
        }
        if (json instanceof List<?> list && !list.isEmpty() && random.nextInt(4) > 0) {
            List<Object> copy = new ArrayList<>(list);
            int at = random.nextInt(copy.size());
            copy.set(at, changed(copy.get(at), random));
            return copy;
        }
        return VALUES.get(random.nextInt(VALUES.size()));
    }

    private static void check(List<String> valid, int rounds, Consumer<String> request) {
        Random random = new Random(1);
        Map<String, String> faults = new TreeMap<>();
        for (String line : valid) {
            for (int round = 0; round < rounds; round++) {
                Object json = changed(TestCollection.object("{%s}".formatted(line)), random);
                String text = Json.MAPPER.writeValueAsString(random.nextBoolean() ? json : changed(json, random));
                Throwable failure = catchThrowable(() -> request.accept(text));
                if (failure != null
                        && !(failure instanceof CleaveException known
                                && known.code().status() < 500)) {
                    faults.putIfAbsent(
                            Stream.of(failure.getStackTrace())
                                    .filter(frame -> frame.getClassName().startsWith("io.cleave"))
                                    .findFirst()
                                    .map(Object::toString)
                                    .orElse(""),
                            failure + " for " + text);
                }
            }
        }
        assertThat(faults).isEmpty();
    }

    @Test
    void aggregations() {
        check(AGGREGATIONS, 60, json -> SALES.search("{size: 0, aggs: {a: %s}}".formatted(json)));
    }

    @Test
    void tokenFilters() {
        check(
                FILTERS,
                60,
                json -> TokenReport.of(
                        Options.of(
                                "analyze",
                                TestCollection.object(
                                        "{tokenizer: 'whitespace', filter: [%s], text: 'a-1 Ärger the 中 - aaa'}"
                                                .formatted(json))),
                        SALES.mapping()));
    }
}
