package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.text.Regexes;
import java.io.Reader;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.ObjIntConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.charfilter.HTMLStripCharFilter;
import org.apache.lucene.analysis.charfilter.MappingCharFilter;
import org.apache.lucene.analysis.charfilter.NormalizeCharMap;
import org.apache.lucene.analysis.classic.ClassicTokenizer;
import org.apache.lucene.analysis.core.KeywordTokenizer;
import org.apache.lucene.analysis.core.LetterTokenizer;
import org.apache.lucene.analysis.core.WhitespaceTokenizer;
import org.apache.lucene.analysis.email.UAX29URLEmailTokenizer;
import org.apache.lucene.analysis.ngram.EdgeNGramTokenizer;
import org.apache.lucene.analysis.ngram.NGramTokenizer;
import org.apache.lucene.analysis.path.PathHierarchyTokenizer;
import org.apache.lucene.analysis.path.ReversePathHierarchyTokenizer;
import org.apache.lucene.analysis.pattern.SimplePatternSplitTokenizer;
import org.apache.lucene.analysis.pattern.SimplePatternTokenizer;
import org.apache.lucene.analysis.standard.StandardTokenizer;
import org.apache.lucene.analysis.th.ThaiTokenizer;
import org.apache.lucene.analysis.util.CharTokenizer;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.util.automaton.Automaton;
import org.apache.lucene.util.automaton.Operations;
import org.apache.lucene.util.automaton.RegExp;
import org.apache.lucene.util.automaton.TooComplexToDeterminizeException;

/** The tokenizers and character filters, by type. */
final class Tokenizers {
    static final int MAX_GRAM = 255;

    private Tokenizers() {}

    static Supplier<Tokenizer> tokenizer(String type, Options options) {
        return switch (type) {
            case "standard" -> bounded(options, StandardTokenizer::new, StandardTokenizer::setMaxTokenLength);
            case "classic" -> bounded(options, ClassicTokenizer::new, ClassicTokenizer::setMaxTokenLength);
            case "uax_url_email" ->
                bounded(options, UAX29URLEmailTokenizer::new, UAX29URLEmailTokenizer::setMaxTokenLength);
            case "whitespace" -> {
                int length = maxTokenLength(options);
                yield () -> new WhitespaceTokenizer(length);
            }
            case "keyword" -> {
                options.acceptHints("buffer_size");
                yield KeywordTokenizer::new;
            }
            case "letter" -> LetterTokenizer::new;
            case "ngram", "edge_ngram" -> grams(options, type.equals("edge_ngram"));
            case "char_group" -> {
                IntPredicate separator = characters(options, "tokenize_on_chars");
                int length = maxTokenLength(options);
                yield () -> new CharTokenizer(TokenStream.DEFAULT_TOKEN_ATTRIBUTE_FACTORY, length) {
                    @Override
                    protected boolean isTokenChar(int letter) {
                        return !separator.test(letter);
                    }
                };
            }
            case "pattern" -> {
                Pattern pattern = pattern(options, options.string("pattern", "\\W+"));
                int group = options.integer("group", -1);
                yield () -> new PatternParts.Splitter(pattern, group);
            }
            case "path_hierarchy" -> paths(options);
            case "simple_pattern", "simple_pattern_split" -> {
                Automaton pattern = automaton(options);
                yield type.equals("simple_pattern")
                        ? () -> new SimplePatternTokenizer(pattern)
                        : () -> new SimplePatternSplitTokenizer(pattern);
            }
            case "thai" -> ThaiTokenizer::new;
            case "icu_tokenizer" -> UnicodeParts.tokenizer();
            default -> AsianLanguages.tokenizer(type, options);
        };
    }

    static UnaryOperator<Reader> charFilter(String type, Options options) {
        return switch (type) {
            case "html_strip" -> {
                Set<String> kept = Set.copyOf(options.strings("escaped_tags"));
                yield input -> new HTMLStripCharFilter(input, kept);
            }
            case "mapping" -> {
                NormalizeCharMap map = charMap(options);
                yield input -> new BoundedText(new MappingCharFilter(map, input));
            }
            case "pattern_replace" -> {
                Pattern pattern = pattern(options, options.requiredString("pattern"));
                String replacement = replacement(options, pattern);
                yield input -> PatternParts.replaceInText(input, pattern, replacement);
            }
            case "icu_normalizer" -> UnicodeParts.charFilter(options);
            case "kuromoji_iteration_mark" -> AsianLanguages.iterationMarks(options);
            default -> throw Options.illegal("the char_filter [%s] is not defined or not supported".formatted(type));
        };
    }

    static int maxTokenLength(Options options) {
        return options.integer("max_token_length", 255, 1, IndexWriter.MAX_TERM_LENGTH / 3);
    }

    static int gram(Options options, String key, int fallback) {
        return options.integer(key, fallback, 1, MAX_GRAM);
    }

    static Pattern pattern(Options options, String pattern) {
        int flags = 0;
        for (String flag : options.string("flags", "").split("\\|", -1)) {
            flags |= switch (flag.strip().toUpperCase(Locale.ROOT)) {
                case "" -> 0;
                case "CASE_INSENSITIVE" -> Pattern.CASE_INSENSITIVE;
                case "MULTILINE" -> Pattern.MULTILINE;
                case "DOTALL" -> Pattern.DOTALL;
                case "COMMENTS" -> Pattern.COMMENTS;
                case "UNICODE_CASE" -> Pattern.UNICODE_CASE;
                case "UNICODE_CHARACTER_CLASS" -> Pattern.UNICODE_CHARACTER_CLASS;
                default -> throw options.refusal("does not support the flag [%s]".formatted(flag));
            };
        }
        return Regexes.compile(pattern, flags);
    }

    /** A group that the pattern lacks would otherwise be found out only by the first text that matches. */
    static String replacement(Options options, Pattern pattern) {
        String replacement = options.string("replacement", "");
        try {
            var _ = Pattern.compile("|" + pattern.pattern(), pattern.flags())
                    .matcher("")
                    .replaceFirst(replacement);
        } catch (IndexOutOfBoundsException failure) {
            throw options.refusal("has a bad [replacement]: " + failure.getMessage());
        }
        return replacement;
    }

    private static <T extends Tokenizer> Supplier<Tokenizer> bounded(
            Options options, Supplier<T> make, ObjIntConsumer<T> bound) {
        int length = maxTokenLength(options);
        return () -> {
            T tokenizer = make.get();
            bound.accept(tokenizer, length);
            return tokenizer;
        };
    }

    private static Supplier<Tokenizer> grams(Options options, boolean edges) {
        int min = gram(options, "min_gram", 1);
        int max = gram(options, "max_gram", 2);
        List<String> classes = options.strings("token_chars");
        String custom = options.string("custom_token_chars", "");
        IntPredicate kept = classes.stream()
                .map(name -> name.equals("custom")
                        ? (IntPredicate) letter -> custom.indexOf(letter) >= 0
                        : characterClass(name))
                .reduce(IntPredicate::or)
                .orElse(_ -> true);
        if (edges) {
            return () -> new EdgeNGramTokenizer(min, max) {
                @Override
                protected boolean isTokenChar(int letter) {
                    return kept.test(letter);
                }
            };
        }
        return () -> new NGramTokenizer(min, max) {
            @Override
            protected boolean isTokenChar(int letter) {
                return kept.test(letter);
            }
        };
    }

    private static IntPredicate characters(Options options, String key) {
        return options.strings(key).stream()
                .map(name -> name.length() == 1 ? name : unescape(name))
                .map(name ->
                        name.length() == 1 ? (IntPredicate) letter -> letter == name.charAt(0) : characterClass(name))
                .reduce(_ -> false, IntPredicate::or);
    }

    private static IntPredicate characterClass(String name) {
        return switch (name) {
            case "letter" -> Character::isLetter;
            case "digit" -> Character::isDigit;
            case "whitespace" -> Character::isWhitespace;
            case "punctuation", "symbol" -> {
                Predicate<String> member = Pattern.compile(name.equals("symbol") ? "\\p{S}" : "\\p{P}")
                        .asMatchPredicate();
                yield letter -> member.test(Character.toString(letter));
            }
            default -> throw Options.illegal("unknown class of characters [%s]".formatted(name));
        };
    }

    private static Supplier<Tokenizer> paths(Options options) {
        char delimiter = character(options, "delimiter", "/");
        char replacement = character(options, "replacement", Character.toString(delimiter));
        options.acceptHints("buffer_size");
        int skip = options.integer("skip", 0, 0, 1000);
        return options.flag("reverse", false)
                ? () -> new ReversePathHierarchyTokenizer(delimiter, replacement, skip)
                : () -> new PathHierarchyTokenizer(delimiter, replacement, skip);
    }

    private static NormalizeCharMap charMap(Options options) {
        NormalizeCharMap.Builder map = new NormalizeCharMap.Builder();
        for (String rule : options.strings("mappings")) {
            Map.Entry<String, String> sides = sides(options, rule);
            map.add(sides.getKey(), sides.getValue());
        }
        return map.build();
    }

    /** What stands before and after the arrow of a rule. */
    static Map.Entry<String, String> sides(Options options, String rule) {
        int arrow = rule.lastIndexOf("=>");
        if (arrow < 0) {
            throw options.refusal("needs [=>] in the rule [%s]".formatted(rule));
        }
        return Map.entry(unescape(rule.substring(0, arrow)), unescape(rule.substring(arrow + 2)));
    }

    static char character(Options options, String key, String fallback) {
        String text = options.string(key, fallback);
        if (text.length() != 1) {
            throw options.refusal("needs one character for [%s]".formatted(key));
        }
        return text.charAt(0);
    }

    private static Automaton automaton(Options options) {
        String pattern = options.string("pattern", "");
        if (pattern.length() > 1000) {
            throw options.refusal("may have a [pattern] of at most 1000 characters");
        }
        try {
            return Operations.determinize(new RegExp(pattern).toAutomaton(), Operations.DEFAULT_DETERMINIZE_WORK_LIMIT);
        } catch (TooComplexToDeterminizeException _) {
            throw options.refusal("has a [pattern] that is too complex");
        }
    }

    private static String unescape(String text) {
        return Pattern.compile("\\\\u(\\p{XDigit}{4})|\\\\.")
                .matcher(text.trim())
                .replaceAll(escape -> Matcher.quoteReplacement(meaningOf(escape)));
    }

    private static String meaningOf(MatchResult escape) {
        return switch (escape.group().charAt(1)) {
            case 'n', 'r', 't', 'b', 'f', 's', '0', '1', '2', '3', '4', '5', '6', '7' ->
                escape.group().translateEscapes();
            default ->
                escape.group(1) == null
                        ? escape.group().substring(1)
                        : Character.toString(Integer.parseInt(escape.group(1), 16));
        };
    }
}
