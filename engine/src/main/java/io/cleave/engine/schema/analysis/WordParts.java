package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import java.util.Arrays;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.CharArraySet;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.compound.DictionaryCompoundWordTokenFilter;
import org.apache.lucene.analysis.miscellaneous.WordDelimiterGraphFilter;
import org.apache.lucene.analysis.miscellaneous.WordDelimiterIterator;
import org.apache.lucene.analysis.payloads.AbstractEncoder;
import org.apache.lucene.analysis.payloads.DelimitedPayloadTokenFilter;
import org.apache.lucene.analysis.payloads.FloatEncoder;
import org.apache.lucene.analysis.payloads.IdentityEncoder;
import org.apache.lucene.analysis.payloads.IntegerEncoder;
import org.apache.lucene.analysis.payloads.PayloadEncoder;
import org.apache.lucene.util.BytesRef;

/** The token filters that cut a word into parts. */
final class WordParts {
    private static final Map<String, Integer> KINDS =
            Map.of("LOWER", 1, "UPPER", 2, "ALPHA", 3, "DIGIT", 4, "ALPHANUM", 7, "SUBWORD_DELIM", 8);

    private WordParts() {}

    static UnaryOperator<TokenStream> delimiter(Options options) {
        int flags = (options.flag("generate_word_parts", true) ? WordDelimiterGraphFilter.GENERATE_WORD_PARTS : 0)
                | (options.flag("generate_number_parts", true) ? WordDelimiterGraphFilter.GENERATE_NUMBER_PARTS : 0)
                | (options.flag("catenate_words", false) ? WordDelimiterGraphFilter.CATENATE_WORDS : 0)
                | (options.flag("catenate_numbers", false) ? WordDelimiterGraphFilter.CATENATE_NUMBERS : 0)
                | (options.flag("catenate_all", false) ? WordDelimiterGraphFilter.CATENATE_ALL : 0)
                | (options.flag("split_on_case_change", true) ? WordDelimiterGraphFilter.SPLIT_ON_CASE_CHANGE : 0)
                | (options.flag("split_on_numerics", true) ? WordDelimiterGraphFilter.SPLIT_ON_NUMERICS : 0)
                | (options.flag("preserve_original", false) ? WordDelimiterGraphFilter.PRESERVE_ORIGINAL : 0)
                | (options.flag("stem_english_possessive", true) ? WordDelimiterGraphFilter.STEM_ENGLISH_POSSESSIVE : 0)
                | (options.flag("ignore_keywords", false) ? WordDelimiterGraphFilter.IGNORE_KEYWORDS : 0);
        CharArraySet kept = new CharArraySet(options.strings("protected_words"), false);
        boolean adjustsOffsets = options.flag("adjust_offsets", true);
        byte[] kinds = kindsOfCharacters(options);
        return input -> new WordDelimiterGraphFilter(input, adjustsOffsets, kinds, flags, kept);
    }

    private static byte[] kindsOfCharacters(Options options) {
        byte[] kinds = WordDelimiterIterator.DEFAULT_WORD_DELIM_TABLE.clone();
        for (String rule : options.strings("type_table")) {
            Map.Entry<String, String> sides = Tokenizers.sides(options, rule);
            Integer kind = KINDS.get(sides.getValue());
            if (sides.getKey().length() != 1 || kind == null) {
                throw options.refusal("needs one character and one of %s in the rule [%s]"
                        .formatted(new TreeSet<>(KINDS.keySet()), rule));
            }
            char character = sides.getKey().charAt(0);
            int known = kinds.length;
            kinds = Arrays.copyOf(kinds, Math.max(known, character + 1));
            for (int other = known; other < kinds.length; other++) {
                kinds[other] = WordDelimiterIterator.getType(other);
            }
            kinds[character] = kind.byteValue();
        }
        return kinds;
    }

    static UnaryOperator<TokenStream> decompounder(Options options) {
        CharArraySet words = new CharArraySet(TokenFilters.required(options, "word_list"), true);
        int shortestWord = Tokenizers.gram(options, "min_word_size", 5);
        int shortest = Tokenizers.gram(options, "min_subword_size", 2);
        int longest = Tokenizers.gram(options, "max_subword_size", 15);
        boolean onlyLongest = options.flag("only_longest_match", false);
        return input ->
                new DictionaryCompoundWordTokenFilter(input, words, shortestWord, shortest, longest, onlyLongest);
    }

    static UnaryOperator<TokenStream> payloads(Options options) {
        char delimiter = Tokenizers.character(options, "delimiter", "|");
        PayloadEncoder encoder = switch (options.oneOf("encoding", "float", "int", "identity")) {
            case "float" -> new FloatEncoder();
            case "int" -> new IntegerEncoder();
            default -> new IdentityEncoder();
        };
        return input -> new DelimitedPayloadTokenFilter(input, delimiter, new AbstractEncoder() {
            @Override
            public BytesRef encode(char[] text, int offset, int length) {
                try {
                    return encoder.encode(text, offset, length);
                } catch (NumberFormatException _) {
                    throw Options.illegal(
                            "the payload [%.100s] is not a number".formatted(new String(text, offset, length)));
                }
            }
        });
    }
}
