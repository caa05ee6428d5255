package io.cleave.tests.bench;

import java.util.Arrays;
import java.util.Random;

/** Made-up embeddings. Like a model's, they have many dimensions and vary in far fewer ways, which is what makes a graph of them useful. */
final class Embeddings {
    static final int DIMENSIONS = 384;

    private static final int TRAITS = 24;
    private static final double[] WEIGHTS =
            new Random(1).doubles(DIMENSIONS * TRAITS, -1, 1).toArray();

    private Embeddings() {}

    /** A vector as JSON. */
    static String next(Random random) {
        double[] traits = random.doubles(TRAITS, -1, 1).toArray();
        float[] vector = new float[DIMENSIONS];
        for (int dimension = 0; dimension < DIMENSIONS; dimension++) {
            double sum = 0;
            for (int trait = 0; trait < TRAITS; trait++) {
                sum += traits[trait] * WEIGHTS[dimension * TRAITS + trait];
            }
            vector[dimension] = Math.round(sum * 10_000) / 10_000f;
        }
        return Arrays.toString(vector);
    }
}
