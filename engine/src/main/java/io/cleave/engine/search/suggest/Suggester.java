package io.cleave.engine.search.suggest;

import com.google.common.collect.ImmutableMap;
import io.cleave.engine.search.query.SideSearches;
import io.cleave.engine.search.term.TermCounts;
import java.io.IOException;
import java.util.List;
import java.util.Map;

/** One named suggestion of a search. */
interface Suggester {
    /** What {@code typed_keys} puts before its name. */
    String type();

    /** Runs on each part. */
    List<Lead> gather(Suggestions.Site site) throws IOException;

    /** Runs on the coordinator, with the leads of all parts, and gives the entries of the answer. */
    List<Object> choose(List<Lead> leads, TermCounts counts, SideSearches side);

    static Map<String, Object> entry(String text, int offset, int length, List<?> options) {
        return ImmutableMap.of("text", text, "offset", offset, "length", length, "options", options);
    }
}
