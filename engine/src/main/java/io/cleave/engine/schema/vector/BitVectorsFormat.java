package io.cleave.engine.schema.vector;

import java.io.IOException;
import org.apache.lucene.codecs.KnnVectorsFormat;
import org.apache.lucene.codecs.KnnVectorsReader;
import org.apache.lucene.codecs.KnnVectorsWriter;
import org.apache.lucene.codecs.hnsw.FlatVectorsFormat;
import org.apache.lucene.codecs.hnsw.FlatVectorsScorer;
import org.apache.lucene.codecs.lucene99.Lucene99FlatVectorsFormat;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsReader;
import org.apache.lucene.codecs.lucene99.Lucene99HnswVectorsWriter;
import org.apache.lucene.index.ByteVectorValues;
import org.apache.lucene.index.KnnVectorValues;
import org.apache.lucene.index.SegmentReadState;
import org.apache.lucene.index.SegmentWriteState;
import org.apache.lucene.index.VectorSimilarityFunction;
import org.apache.lucene.util.VectorUtil;
import org.apache.lucene.util.hnsw.RandomVectorScorer;
import org.apache.lucene.util.hnsw.RandomVectorScorerSupplier;
import org.apache.lucene.util.hnsw.UpdateableRandomVectorScorer;

/** Lucene's graph of byte vectors, with the Hamming distance. Lucene's own format for that promises no later version can read it. */
public final class BitVectorsFormat extends KnnVectorsFormat {
    private static final FlatVectorsFormat FLAT = new Lucene99FlatVectorsFormat(new Hamming());

    private final int links;
    private final int beam;
    private final int graphThreshold;

    /** For reading. */
    public BitVectorsFormat() {
        this(VectorIndex.DEFAULT_LINKS, VectorIndex.DEFAULT_BEAM, 0);
    }

    BitVectorsFormat(int links, int beam, int graphThreshold) {
        super("Cleave1BitVectors");
        this.links = links;
        this.beam = beam;
        this.graphThreshold = graphThreshold;
    }

    /** The share of their bits in which two vectors agree. */
    static float score(byte[] left, byte[] right) {
        int bits = left.length * Byte.SIZE;
        return (bits - VectorUtil.xorBitCount(left, right)) / (float) bits;
    }

    @Override
    public KnnVectorsWriter fieldsWriter(SegmentWriteState state) throws IOException {
        return new Lucene99HnswVectorsWriter(
                state, links, beam, FLAT, FLAT.fieldsWriter(state), 1, null, graphThreshold);
    }

    @Override
    public KnnVectorsReader fieldsReader(SegmentReadState state) throws IOException {
        return new Lucene99HnswVectorsReader(state, FLAT.fieldsReader(state));
    }

    @Override
    public int getMaxDimensions(String field) {
        return VectorSpace.MAX_LENGTH;
    }

    private static final class Hamming implements FlatVectorsScorer {
        @Override
        public RandomVectorScorerSupplier getRandomVectorScorerSupplier(
                VectorSimilarityFunction function, KnnVectorValues values) {
            return new Scorers((ByteVectorValues) values);
        }

        @Override
        public RandomVectorScorer getRandomVectorScorer(
                VectorSimilarityFunction function, KnnVectorValues values, float[] target) {
            throw new IllegalArgumentException("bits cannot be compared with floats");
        }

        @Override
        public RandomVectorScorer getRandomVectorScorer(
                VectorSimilarityFunction function, KnnVectorValues values, byte[] target) {
            return new BitScorer((ByteVectorValues) values, target);
        }
    }

    private record Scorers(ByteVectorValues values) implements RandomVectorScorerSupplier {
        @Override
        public UpdateableRandomVectorScorer scorer() throws IOException {
            return new BitScorer(values.copy(), new byte[values.dimension()]);
        }

        @Override
        public RandomVectorScorerSupplier copy() {
            return this;
        }
    }

    private static final class BitScorer extends UpdateableRandomVectorScorer.AbstractUpdateableRandomVectorScorer {
        private final ByteVectorValues vectors;
        private final byte[] target;

        BitScorer(ByteVectorValues vectors, byte[] target) {
            super(vectors);
            this.vectors = vectors;
            this.target = target;
        }

        @Override
        public void setScoringOrdinal(int node) throws IOException {
            System.arraycopy(vectors.vectorValue(node), 0, target, 0, target.length);
        }

        @Override
        public float score(int node) throws IOException {
            return BitVectorsFormat.score(target, vectors.vectorValue(node));
        }
    }
}
