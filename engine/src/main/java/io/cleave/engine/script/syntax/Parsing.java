package io.cleave.engine.script.syntax;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.antlr.v4.runtime.BaseErrorListener;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonToken;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ListTokenSource;
import org.antlr.v4.runtime.ParserRuleContext;
import org.antlr.v4.runtime.RecognitionException;
import org.antlr.v4.runtime.Recognizer;
import org.antlr.v4.runtime.Token;
import org.antlr.v4.runtime.atn.ATN;
import org.antlr.v4.runtime.atn.LexerATNSimulator;
import org.antlr.v4.runtime.atn.ParserATNSimulator;
import org.antlr.v4.runtime.atn.PredictionContextCache;
import org.antlr.v4.runtime.atn.PredictionMode;
import org.antlr.v4.runtime.dfa.DFA;
import org.jspecify.annotations.Nullable;

/** Reads a script's source with the parser that is generated from {@code Painless.g4}. */
public final class Parsing {
    public static final int MAX_DEPTH = 250;

    /** What the parser learns grows with what it has read, so it starts afresh after so many characters. */
    private static final int CHARACTERS_REMEMBERED = 1 << 18;

    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Learned(DFA[] lexer, DFA[] parser, PredictionContextCache contexts, AtomicInteger characters) {
        Learned() {
            this(
                    empty(PainlessLexer._ATN),
                    empty(PainlessParser._ATN),
                    new PredictionContextCache(),
                    new AtomicInteger());
        }
    }

    private static volatile Learned learned = new Learned();

    /** A mistake in a script, at an offset of its source. */
    public static final class Mistake extends RuntimeException {
        public final int offset;

        public Mistake(int offset, String reason) {
            super(reason, null, false, false);
            this.offset = offset;
        }
    }

    private Parsing() {}

    private static DFA[] empty(ATN network) {
        return IntStream.range(0, network.getNumberOfDecisions())
                .mapToObj(i -> new DFA(network.getDecisionState(i), i))
                .toArray(DFA[]::new);
    }

    public static PainlessParser.ScriptContext parse(String source, Predicate<String> isType) {
        Learned known = learned;
        if (known.characters.addAndGet(source.length()) > CHARACTERS_REMEMBERED) {
            learned = new Learned();
        }
        PainlessLexer lexer = new PainlessLexer(CharStreams.fromString(source));
        lexer.setInterpreter(new LexerATNSimulator(lexer, PainlessLexer._ATN, known.lexer, known.contexts));
        BaseErrorListener refuse = new BaseErrorListener() {
            @Override
            public void syntaxError(
                    Recognizer<?, ?> reader,
                    @Nullable Object found,
                    int line,
                    int column,
                    String message,
                    @Nullable RecognitionException cause) {
                throw found instanceof Token token
                        ? new Mistake(token.getStartIndex(), "unexpected [%s]".formatted(token.getText()))
                        : new Mistake(lexer._tokenStartCharIndex, "unexpected character, or a string without its end");
            }
        };
        lexer.removeErrorListeners();
        lexer.addErrorListener(refuse);
        PainlessParser parser =
                new PainlessParser(new CommonTokenStream(new ListTokenSource(tokens(lexer, isType, source.length())))) {
                    @Override
                    public Token consume() {
                        checkDepth(getContext().depth(), getCurrentToken());
                        return super.consume();
                    }
                };
        parser.setInterpreter(new ParserATNSimulator(parser, PainlessParser._ATN, known.parser, known.contexts));
        parser.getInterpreter().setPredictionMode(PredictionMode.SLL);
        parser.removeErrorListeners();
        parser.addErrorListener(refuse);
        PainlessParser.ScriptContext script = parser.script();
        checkDepths(script, 0);
        return script;
    }

    private static List<Token> tokens(PainlessLexer lexer, Predicate<String> isType, int length) {
        List<Token> tokens = new ArrayList<>();
        for (Token token : lexer.getAllTokens()) {
            if (token.getType() == PainlessLexer.CLOSE_BRACE) {
                tokens.add(semicolon("}", token.getStartIndex()));
            } else if (token.getType() == PainlessLexer.ID && isType.test(token.getText())) {
                ((CommonToken) token).setType(PainlessParser.TYPE);
            }
            tokens.add(token);
            joinNestedType(tokens, isType);
        }
        tokens.add(semicolon("end of script", length));
        return tokens;
    }

    /** Makes one token of the last three, if they name a class within another, as {@code Normalizer.Form} does. */
    private static void joinNestedType(List<Token> tokens, Predicate<String> isType) {
        List<Token> last = tokens.subList(Math.max(0, tokens.size() - 3), tokens.size());
        if (last.size() == 3
                && last.getFirst().getType() == PainlessParser.TYPE
                && last.get(1).getText().equals(".")) {
            String name = last.getFirst().getText() + "." + last.getLast().getText();
            if (isType.test(name)) {
                ((CommonToken) last.getFirst()).setText(name);
                last.subList(1, 3).clear();
            }
        }
    }

    private static Token semicolon(String shownAs, int offset) {
        CommonToken token = new CommonToken(PainlessLexer.SEMICOLON, shownAs);
        token.setStartIndex(offset);
        return token;
    }

    /** A chain of operators is read in a loop, and still makes a deep tree. */
    private static void checkDepths(ParserRuleContext node, int depth) {
        checkDepth(depth, node.getStart());
        for (int i = 0; i < node.getChildCount(); i++) {
            if (node.getChild(i) instanceof ParserRuleContext child) {
                checkDepths(child, depth + 1);
            }
        }
    }

    private static void checkDepth(int depth, Token at) {
        if (depth > MAX_DEPTH) {
            throw new Mistake(at.getStartIndex(), "a script may nest at most %d deep".formatted(MAX_DEPTH));
        }
    }
}
