package io.cleave.engine.search.segment;

/**
 * What the frequencies of a query's terms show of its matches, before any is read.
 *
 * @param certain at least this many live documents match
 * @param postings scoring every match would read at least this many, those of deleted documents included
 * @param termsAlone whether a match is just a document with any one of some terms
 */
public record MatchEstimate(long certain, long postings, boolean termsAlone) {
    static final MatchEstimate NOTHING = new MatchEstimate(0, 0, true);

    /** With fewer, a ranking skips too little to pay for the count. */
    private static final int POSTINGS_WORTH_SKIPPING = 5000;

    MatchEstimate plus(MatchEstimate other) {
        return new MatchEstimate(certain + other.certain, postings + other.postings, termsAlone && other.termsAlone);
    }

    /** A union of terms is counted a machine word at a time, far quicker than a ranking could count it. */
    public boolean favoursCountingApart() {
        return termsAlone && postings >= POSTINGS_WORTH_SKIPPING;
    }
}
