package io.cleave.model.text;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;

class GlobTest {
    @Property(seed = "7")
    void aPatternMatchesWhatItsRegularExpressionDoes(
            @ForAll @Chars({'a', 'b', '*'}) @StringLength(max = 6) String pattern,
            @ForAll @Chars({'a', 'b'}) @StringLength(max = 7) String text) {
        assertThat(Glob.matches(pattern, text)).isEqualTo(text.matches(pattern.replace("*", ".*")));
    }
}
