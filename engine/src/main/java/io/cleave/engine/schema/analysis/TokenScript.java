package io.cleave.engine.schema.analysis;

import io.cleave.engine.script.Execution;
import io.cleave.engine.script.Script;
import io.cleave.engine.script.runtime.Scriptable;
import io.cleave.engine.support.json.Options;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.lucene.analysis.FilteringTokenFilter;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.miscellaneous.ConditionalTokenFilter;
import org.apache.lucene.analysis.tokenattributes.CharTermAttribute;
import org.apache.lucene.analysis.tokenattributes.KeywordAttribute;
import org.apache.lucene.analysis.tokenattributes.OffsetAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.PositionLengthAttribute;
import org.apache.lucene.analysis.tokenattributes.TypeAttribute;
import org.apache.lucene.util.AttributeSource;

/** A script that tests each {@code token} of a stream. Every copy of a shard, and every replay, gets the same answers from it. */
final class TokenScript extends Execution {
    private static final String KEY = "script";

    private final Token token;

    private TokenScript(Script script, AttributeSource stream) {
        super(script, true);
        token = new Token(stream);
    }

    /** Settings are flat, so the script's keys may come as {@code script.source}. */
    static Script parse(Options options) {
        Map<String, Object> json = new HashMap<>();
        Map<String, Object> params = new HashMap<>();
        for (String key : options.keys()) {
            if (key.startsWith("script.params.")) {
                params.put(key.substring("script.params.".length()), options.required(key));
            } else if (key.startsWith("script.")) {
                json.put(key.substring("script.".length()), options.required(key));
            }
        }
        Script script = json.isEmpty()
                ? Script.parse(options.required(KEY))
                : Script.parse(json).withParams(params);
        return script.requireSource().checkedFor(TokenScript.class);
    }

    static TokenStream keeping(Script script, TokenStream tokens) {
        TokenScript test = new TokenScript(script, tokens);
        return new FilteringTokenFilter(tokens) {
            @Override
            protected boolean accept() {
                return test.holds();
            }

            @Override
            public void reset() throws IOException {
                super.reset();
                test.token.position = -1;
            }
        };
    }

    /** Applies a filter to the tokens that pass the test. */
    static TokenStream applying(Script script, TokenStream tokens, UnaryOperator<TokenStream> filter) {
        TokenScript test = new TokenScript(script, tokens);
        return new ConditionalTokenFilter(tokens, filter) {
            @Override
            protected boolean shouldFilter() {
                return test.holds();
            }

            @Override
            public void reset() throws IOException {
                super.reset();
                test.token.position = -1;
            }
        };
    }

    private boolean holds() {
        token.position += token.getPositionIncrement();
        return runForTruth();
    }

    @Scriptable(variable = "token")
    Token token() {
        return token;
    }

    static final class Token {
        private final CharTermAttribute term;
        private final PositionIncrementAttribute increment;
        private final PositionLengthAttribute length;
        private final OffsetAttribute offsets;
        private final TypeAttribute type;
        private final KeywordAttribute keyword;
        private int position = -1;

        Token(AttributeSource stream) {
            term = stream.addAttribute(CharTermAttribute.class);
            increment = stream.addAttribute(PositionIncrementAttribute.class);
            length = stream.addAttribute(PositionLengthAttribute.class);
            offsets = stream.addAttribute(OffsetAttribute.class);
            type = stream.addAttribute(TypeAttribute.class);
            keyword = stream.addAttribute(KeywordAttribute.class);
        }

        @Scriptable
        String getTerm() {
            return term.toString();
        }

        @Scriptable
        int getPosition() {
            return position;
        }

        @Scriptable
        int getPositionIncrement() {
            return increment.getPositionIncrement();
        }

        @Scriptable
        int getPositionLength() {
            return length.getPositionLength();
        }

        @Scriptable
        int getStartOffset() {
            return offsets.startOffset();
        }

        @Scriptable
        int getEndOffset() {
            return offsets.endOffset();
        }

        @Scriptable
        String getType() {
            return type.type();
        }

        @Scriptable
        boolean isKeyword() {
            return keyword.isKeyword();
        }
    }
}
