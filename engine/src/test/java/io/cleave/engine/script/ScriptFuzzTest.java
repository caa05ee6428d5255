package io.cleave.engine.script;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Whatever a script says, it gives a value or a refusal: never a class that the JVM rejects, or another failure. */
class ScriptFuzzTest {
    private static final List<String> OPERANDS = List.of(
            "i", "l", "f", "d", "b", "c", "s", "x", "m", "a", "1", "-7L", "2.5f", "0.0", "true", "null", "'t'", "/t/",
            "[]", "g(1)", "v()", "params");
    private static final List<String> SHAPES = List.of(
            "(% + %)",
            "(% - %)",
            "(% * %)",
            "(% / %)",
            "(% << %)",
            "(% & %)",
            "(% < %)",
            "(% == %)",
            "(% !== %)",
            "(% && %)",
            "(% ?: %)",
            "(b ? % : %)",
            "(% =~ %)",
            "(% = %)",
            "(% += %)",
            "(% >>>= %)",
            "%[%]",
            "[%: %]",
            "%?.equals(%)",
            "%.add(%)",
            "(int) % + (String) %",
            "(char) % * -%",
            "%++ + ~%",
            "!% | % instanceof Map",
            "[%].stream().map(e -> %).toList()",
            "%.length + %.size()",
            "g(%) + new long[] {%}[0]");
    private static final List<String> STATEMENTS = List.of(
            "%; %",
            "if (%) return %; else {}",
            "for (def e : %) { %; break }",
            "try { return % } catch (Exception e) { % }",
            "do { long t = %; continue } while (false); %",
            "x = %; throw %");
    private static final String PRELUDE =
            "long g(int n) { n } void v() {} int i = 3; long l = 4; float f = 1; double d = 2; boolean b; char c = 'c'; String s = 's'; def x = 5; Map m = [:]; int[] a = new int[4]; ";

    private static Arbitrary<String> filled(List<String> shapes, Arbitrary<String> part) {
        return Combinators.combine(Arbitraries.of(shapes), part, part)
                .as((shape, first, second) -> shape.replace("%", "%s").formatted(first, second));
    }

    @Provide
    Arbitrary<String> programs() {
        Arbitrary<String> simple =
                Arbitraries.oneOf(Arbitraries.of(OPERANDS), filled(SHAPES, Arbitraries.of(OPERANDS)));
        return filled(STATEMENTS, Arbitraries.oneOf(simple, filled(SHAPES, simple)))
                .map(PRELUDE::concat);
    }

    @Provide
    Arbitrary<String> noise() {
        return Arbitraries.of(
                        "( ) [ ] { } ; , . ?. ? : :: -> = + ++ / ' \" \\ 1 0x 1e9 09 x def int void List new if else for in try catch return this # é"
                                .split(" "))
                .list()
                .ofMaxSize(9)
                .map(words -> String.join(" ", words));
    }

    private static String outcome(String source) {
        try {
            Object value = ScriptTest.run(source);
            return value == null ? "null" : value.getClass().getSimpleName() + " " + value;
        } catch (CleaveException refusal) {
            assertThat(refusal.code()).isEqualTo(ErrorCode.SCRIPT);
            assertThat(refusal.reason()).doesNotContain("too large", "WrongMethodType", "BootstrapMethod");
            return "refused";
        }
    }

    @Property(tries = 1500, seed = "17")
    void compilesOrRefusesAnyProgram(@ForAll("programs") String source) {
        assertThat(outcome(source)).isEqualTo(outcome(source + ";"));
    }

    @Property(tries = 1500, seed = "17")
    void readsOrRefusesAnyText(@ForAll("noise") String source) {
        assertThat(outcome(source)).isEqualTo(outcome(" " + source));
    }

    @Provide
    Arbitrary<List<String>> operations() {
        Arbitrary<String> number =
                Arbitraries.of("0", "7", "-33", "2147483647", "-9L", "70L", "1.5f", "-0.25", "(byte) -3", "(char) 97");
        return Combinators.combine(
                        number, Arbitraries.of("+ - * / % & | ^ << >> >>> < <= > >= == !=".split(" ")), number)
                .as(List::of);
    }

    @Property(tries = 500, seed = "17")
    void anOperatorOnDefGivesWhatTheInstructionDoes(@ForAll("operations") List<String> parts) {
        assertThat(outcome("def a = %s; def b = %s; a %s b".formatted(parts.get(0), parts.get(2), parts.get(1))))
                .isEqualTo(outcome(String.join(" ", parts)));
    }
}
