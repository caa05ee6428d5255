package io.cleave.tests.chaos;

import org.junit.jupiter.api.Test;

class ChaosTest {
    @Test
    void aShortRunKeepsThePromises() {
        Chaos.run(1, faults -> faults < 4);
    }
}
