package io.cleave.engine.schema.analysis;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.apache.lucene.analysis.TokenStream;
import org.apache.lucene.analysis.tokenattributes.PositionIncrementAttribute;
import org.apache.lucene.analysis.tokenattributes.TermToBytesRefAttribute;

class StandardTermsTest {
    @Provide
    Arbitrary<String> texts() {
        return Arbitraries.oneOf(
                        Arbitraries.of("a", "Z", "7", "_", ".", "'", ":", ",", ";", " "),
                        Arbitraries.of(
                                "b",
                                "Q",
                                "0",
                                " ",
                                "-",
                                "\"",
                                "#",
                                "*",
                                "\n",
                                "x".repeat(99),
                                "_".repeat(99),
                                "1.".repeat(50)),
                        Arbitraries.chars().ascii().map(String::valueOf),
                        // Letters of other scripts, marks that join or extend words, and the parts of emoji.
                        Arbitraries.of(
                                        0xC9, 0x130, 0x5D0, 0x4E2D, 0x30AB, 0xE01, 0x663, 0x2019, 0xB7, 0xAD, 0xA0,
                                        0x301, 0x200D, 0xFE0F, 0x20E3, 0x1F600, 0x1F3FB, 0x1F1E9)
                                .map(Character::toString),
                        Arbitraries.of("a", "1", " "))
                .list()
                .ofMaxSize(30)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "3", tries = 50_000)
    void hasTheTermsAndPositionsOfLucenesAnalyser(@ForAll("texts") String earlier, @ForAll("texts") String text)
            throws IOException {
        TokenStream used = StandardTerms.of(earlier, null);
        terms(used);

        assertThat(terms(StandardTerms.of(text, used))).isEqualTo(terms(Analysis.STANDARD.tokenStream("", text)));
    }

    private static List<String> terms(TokenStream stream) throws IOException {
        List<String> terms = new ArrayList<>();
        try (stream) {
            TermToBytesRefAttribute term = stream.getAttribute(TermToBytesRefAttribute.class);
            PositionIncrementAttribute increment = stream.getAttribute(PositionIncrementAttribute.class);
            for (stream.reset(); stream.incrementToken(); ) {
                terms.add(increment.getPositionIncrement() + " " + term.getBytesRef());
            }
            stream.end();
            terms.add("end " + increment.getPositionIncrement());
        }
        return terms;
    }
}
