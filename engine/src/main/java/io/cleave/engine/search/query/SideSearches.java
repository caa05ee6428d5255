package io.cleave.engine.search.query;

import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.search.term.TermProbe;
import java.util.List;
import org.apache.lucene.util.BytesRef;

/** Searches that a search needs the answers of before it can run. They cover the same documents, with the same rights. */
public interface SideSearches extends DocumentSource {
    /** The hits of a search with this body. */
    List<Pick> picks(BytesRef body);

    TermCounts count(TermProbe probe);
}
