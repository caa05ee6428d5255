package io.cleave.engine.schema.analysis;

import io.cleave.engine.support.json.MeteredText;
import io.cleave.engine.support.json.Options;
import io.cleave.model.error.CleaveException;
import java.io.IOException;
import java.io.Reader;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.lucene.analysis.CharFilter;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.TokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.Tokenizer;
import org.apache.lucene.analysis.miscellaneous.KeywordMarkerFilter;
import org.apache.lucene.analysis.pattern.PatternCaptureGroupTokenFilter;
import org.apache.lucene.analysis.pattern.PatternReplaceCharFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.jspecify.annotations.Nullable;

/** The parts of an analyser that run a user's regular expression. Lucene's own cannot be given {@link MeteredText}. */
final class PatternParts {
    private PatternParts() {}

    /** Java's regular expressions recurse, and inside an IndexWriter this error would close it. */
    private static <T> T withinStack(Supplier<T> matching) {
        try {
            return matching.get();
        } catch (StackOverflowError _) {
            throw tooLong();
        }
    }

    static CleaveException tooLong() {
        return Options.illegal("the text is too long for a regular expression in its analyzer");
    }

    /** Tokens are one group of each match, or with a group of -1, what lies between the matches. */
    static final class Splitter extends Tokenizer {
        private final CharTermAttribute term = addAttribute(CharTermAttribute.class);
        private final OffsetAttribute offsets = addAttribute(OffsetAttribute.class);
        private final Pattern pattern;
        private final int group;
        private String text = "";
        private Matcher matcher;
        private int position;

        Splitter(Pattern pattern, int group) {
            this.pattern = pattern;
            this.group = group;
            matcher = pattern.matcher(text);
            if (group > matcher.groupCount()) {
                throw new IllegalArgumentException("the pattern has no group " + group);
            }
        }

        @Override
        public void reset() throws IOException {
            super.reset();
            text = input.readAllAsString();
            matcher = MeteredText.matcher(pattern, text);
            position = 0;
        }

        @Override
        public boolean incrementToken() {
            clearAttributes();
            while (position < text.length()) {
                boolean found = withinStack(matcher::find);
                int start = group < 0 ? position : found ? matcher.start(group) : 0;
                int end = group < 0 ? (found ? matcher.start() : text.length()) : found ? matcher.end(group) : 0;
                position = found ? matcher.end() : text.length();
                if (start < end) {
                    term.append(text, start, end);
                    offsets.setOffset(correctOffset(start), correctOffset(end));
                    return true;
                }
            }
            return false;
        }

        @Override
        public void end() throws IOException {
            super.end();
            offsets.setOffset(correctOffset(text.length()), correctOffset(text.length()));
        }

        @Override
        public void close() throws IOException {
            super.close();
            text = "";
            matcher.reset(text);
        }
    }

    private static String replace(String text, Pattern pattern, String replacement, boolean all) {
        Matcher matcher = MeteredText.matcher(pattern, text);
        long groups = replacement.chars().filter(letter -> letter == '$').count();
        StringBuilder replaced = new StringBuilder();
        for (boolean more = true; more && withinStack(matcher::find); more = all) {
            BoundedText.check(replaced.length() + replacement.length() + groups * (matcher.end() - matcher.start()));
            matcher.appendReplacement(replaced, replacement);
        }
        return matcher.appendTail(replaced).toString();
    }

    static TokenStream replaceInTokens(TokenStream tokens, Pattern pattern, String replacement, boolean all) {
        return new TokenFilter(tokens) {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

            @Override
            public boolean incrementToken() throws IOException {
                if (!input.incrementToken()) {
                    return false;
                }
                String replaced = replace(term.toString(), pattern, replacement, all);
                term.setEmpty().append(replaced);
                return true;
            }
        };
    }

    /** Lucene's filter, which keeps the offsets right, gets the text only after a metered run has got through it. */
    static Reader replaceInText(Reader text, Pattern pattern, String replacement) {
        return new PatternReplaceCharFilter(pattern, replacement, new CharFilter(text) {
            private @Nullable Reader tried;

            @Override
            public int read(char[] buffer, int offset, int length) throws IOException {
                if (tried == null) {
                    String whole = input.readAllAsString();
                    var _ = replace(whole, pattern, replacement, true);
                    tried = Reader.of(whole);
                }
                return tried.read(buffer, offset, length);
            }

            @Override
            protected int correct(int offset) {
                return offset;
            }
        });
    }

    static TokenStream markKeywords(TokenStream tokens, Pattern pattern) {
        return new KeywordMarkerFilter(tokens) {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

            @Override
            protected boolean isKeyword() {
                return withinStack(MeteredText.matcher(pattern, term)::matches);
            }
        };
    }

    /** Lucene's filter gets each token only after a metered run has got through it. */
    static TokenStream capture(TokenStream tokens, boolean keepsOriginal, Pattern[] patterns) {
        TokenStream tried = new FilteringTokenFilter(tokens) {
            private final CharTermAttribute term = addAttribute(CharTermAttribute.class);

            @Override
            protected boolean accept() {
                for (Pattern pattern : patterns) {
                    var _ = withinStack(MeteredText.matcher(pattern, term).results()::count);
                }
                return true;
            }
        };
        return new PatternCaptureGroupTokenFilter(tried, keepsOriginal, patterns);
    }
}
