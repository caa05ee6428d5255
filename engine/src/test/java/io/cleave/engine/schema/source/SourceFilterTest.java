package io.cleave.engine.schema.source;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.lucene.util.BytesRef;
import org.junit.jupiter.api.Test;

class SourceFilterTest {
    private static final String SOURCE = "{'a':{'b':1.10,'c':[{'d':1e400},{'e':null},2]},'a.f':{},'g':'é'}";

    private static String filter(List<String> includes, List<String> excludes) {
        return new SourceFilter(true, includes, excludes)
                .apply(new BytesRef(SOURCE.replace('\'', '"')))
                .utf8ToString()
                .replace('"', '\'');
    }

    @Test
    void keepsWhatIsIncludedWithItsDigits() {
        assertThat(filter(List.of("*"), List.of())).isEqualTo(SOURCE);
        assertThat(filter(List.of("a.c.d", "g"), List.of())).isEqualTo("{'a':{'c':[{'d':1e400}]},'g':'é'}");
        assertThat(filter(List.of("nothing"), List.of())).isEqualTo("{}");
    }

    @Test
    void anExclusionWinsAndDottedNamesAreObjects() {
        assertThat(filter(List.of("a"), List.of("*.c"))).isEqualTo("{'a':{'b':1.10},'a.f':{}}");
        assertThat(filter(List.of(), List.of("a"))).isEqualTo("{'g':'é'}");
    }
}
