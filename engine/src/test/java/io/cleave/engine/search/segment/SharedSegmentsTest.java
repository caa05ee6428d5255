package io.cleave.engine.search.segment;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.support.concurrent.Deadline;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.IndexableField;
import org.apache.lucene.index.NoMergePolicy;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.ByteBuffersDirectory;
import org.apache.lucene.store.Directory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SharedSegmentsTest {
    private static final int DOCUMENTS = 90;

    private final Directory source = new ByteBuffersDirectory();

    private static IndexWriter writer(Directory directory) throws IOException {
        return new IndexWriter(directory, new IndexWriterConfig().setMergePolicy(NoMergePolicy.INSTANCE));
    }

    private static List<IndexableField> document(int third) {
        return List.of(new StringField("third", Integer.toString(third), Field.Store.NO));
    }

    @BeforeEach
    void fillTheSource() throws IOException {
        try (IndexWriter writer = writer(source)) {
            for (int number = 0; number < DOCUMENTS; number++) {
                writer.addDocument(document(number % 3));
            }
        }
    }

    /** A third of the source's documents, and one of its own. */
    private DirectoryReader sibling(int third) throws IOException {
        Directory directory = new ByteBuffersDirectory();
        try (IndexWriter writer = writer(directory)) {
            writer.addIndexes(source);
            writer.deleteDocuments(new Term("third", "" + (third + 1) % 3), new Term("third", "" + (third + 2) % 3));
            writer.addDocument(document(third));
        }
        return DirectoryReader.open(directory);
    }

    private static long count(View view, String third) throws IOException {
        Searcher searcher = new Searcher(
                view,
                IntStream.range(0, view.cores().size()).toArray(),
                new TermFacts(view.cores(), null),
                new TimeLimit(Deadline.NEVER, () -> {}));
        return MatchCounter.count(searcher, new TermQuery(new Term("third", third)), Integer.MAX_VALUE);
    }

    @Test
    void allSiblingsTogetherReadTheSegmentOnceAndWithoutAMask() throws IOException {
        View view = new View(List.of(sibling(0), sibling(1), sibling(2)));

        assertThat(view.maxDoc()).isEqualTo(DOCUMENTS + 3);
        assertThat(view.leaves()).noneMatch(leaf -> leaf.reader().hasDeletions());
        assertThat(count(view, "2")).isEqualTo(DOCUMENTS / 3 + 1);
    }

    @Test
    void theDocumentsOfAnAbsentSiblingStayHidden() throws IOException {
        View view = new View(List.of(sibling(0), sibling(2)));

        assertThat(view.maxDoc()).isEqualTo(DOCUMENTS + 2);
        assertThat(List.of(count(view, "0"), count(view, "1"), count(view, "2")))
                .containsExactly(31L, 0L, 31L);
    }
}
