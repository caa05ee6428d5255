package io.cleave.engine.schema.mapping;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.cleave.engine.support.json.Options;
import io.cleave.engine.support.memory.Heap;
import io.cleave.engine.support.memory.MemoryAccount;
import java.io.IOException;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.lucene.index.FilteredTermsEnum;
import org.apache.lucene.index.IndexReader;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.PostingsEnum;
import org.apache.lucene.index.SortedSetDocValues;
import org.apache.lucene.index.Terms;
import org.apache.lucene.index.TermsEnum;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.BytesRefArray;
import org.apache.lucene.util.BytesRefBuilder;
import org.apache.lucene.util.Counter;

/** The terms of each document of a text field in one segment, turned round from its postings and kept on the heap. */
final class Fielddata {
    private record Key(IndexReader.CacheKey segment, String field, Frequencies frequencies) {}

    /** In how many of a segment's documents a term must be to be kept. A number up to 1 is a share. Small segments keep all terms. */
    record Frequencies(double least, double most, int smallestSegment) {
        static Frequencies read(Options options) {
            Frequencies frequencies = new Frequencies(
                    options.number("min", 0),
                    options.number("max", Integer.MAX_VALUE),
                    options.integer("min_segment_size", 0));
            options.done();
            return frequencies;
        }

        TermsEnum within(Terms terms) throws IOException {
            int documents = terms.getDocCount();
            return documents < smallestSegment
                    ? terms.iterator()
                    : new FilteredTermsEnum(terms.iterator(), false) {
                        @Override
                        protected AcceptStatus accept(BytesRef term) throws IOException {
                            return docFreq() >= (int) (least > 1 ? least : least * documents)
                                            && docFreq() <= (most > 1 ? most : most * documents)
                                    ? AcceptStatus.YES
                                    : AcceptStatus.NO;
                        }
                    };
        }
    }

    private static final Cache<Key, Fielddata> KEPT = Caffeine.newBuilder()
            .maximumWeight(Heap.FIELDDATA)
            .<Key, Fielddata>weigher((_, data) -> data.bytes)
            .executor(Runnable::run)
            .build();
    private static final Set<IndexReader.CacheKey> WATCHED = ConcurrentHashMap.newKeySet();

    private final BytesRefArray dictionary = new BytesRefArray(Counter.newCounter());

    /** Where each document's ordinals start, and last of all where they end. */
    private final int[] starts;

    private final int[] ordinals;
    private final int bytes;

    private Fielddata(LeafReader segment, String field, Frequencies frequencies) throws IOException {
        Terms terms = Terms.getTerms(segment, field);
        long size = charged(field, 0, Integer.BYTES * (2L * segment.maxDoc() + terms.getSumDocFreq()));
        starts = new int[segment.maxDoc() + 1];
        ordinals = new int[(int) terms.getSumDocFreq()];
        TermsEnum each = frequencies.within(terms);
        PostingsEnum holders = null;
        for (BytesRef term; (term = each.next()) != null; ) {
            size = charged(field, size, term.length + Integer.BYTES);
            dictionary.append(term);
            holders = each.postings(holders, PostingsEnum.NONE);
            while (holders.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
                starts[holders.docID() + 1]++;
            }
        }
        Arrays.parallelPrefix(starts, Integer::sum);
        int[] next = starts.clone();
        each = frequencies.within(terms);
        for (int ordinal = 0; each.next() != null; ordinal++) {
            holders = each.postings(holders, PostingsEnum.NONE);
            while (holders.nextDoc() != DocIdSetIterator.NO_MORE_DOCS) {
                ordinals[next[holders.docID()]++] = ordinal;
            }
        }
        bytes = (int) size;
    }

    private static long charged(String field, long size, long more) {
        long limit = Math.min(Integer.MAX_VALUE, Heap.FIELDDATA);
        if (size + more > limit) {
            throw Options.illegal(
                    "the fielddata of [%s] needs more than the %d bytes that a node has for it: use a keyword field"
                            .formatted(field, limit));
        }
        MemoryAccount.current().charge(more);
        return size + more;
    }

    static SortedSetDocValues of(LeafReader segment, String field, Frequencies frequencies) throws IOException {
        IndexReader.CacheHelper life = segment.getCoreCacheHelper();
        Key key = new Key(life.getKey(), field, frequencies);
        Fielddata data = KEPT.getIfPresent(key);
        if (data == null) {
            data = new Fielddata(segment, field, frequencies);
            KEPT.put(key, data);
            if (WATCHED.add(life.getKey())) {
                life.addClosedListener(closed -> {
                    WATCHED.remove(closed);
                    KEPT.asMap().keySet().removeIf(kept -> kept.segment.equals(closed));
                });
            }
        }
        return data.new Values();
    }

    private final class Values extends ComputedTerms {
        private final BytesRefBuilder scratch = new BytesRefBuilder();

        @Override
        void read(int doc) {
            for (int at = starts[doc]; at < starts[doc + 1]; at++) {
                add(ordinals[at]);
            }
        }

        @Override
        int candidateFrom(int doc) {
            return doc < starts.length - 1 ? doc : NO_MORE_DOCS;
        }

        @Override
        public BytesRef lookupOrd(long ordinal) {
            return dictionary.get(scratch, (int) ordinal);
        }

        @Override
        public long getValueCount() {
            return dictionary.size();
        }
    }
}
