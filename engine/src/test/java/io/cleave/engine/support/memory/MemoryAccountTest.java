package io.cleave.engine.support.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.cleave.engine.support.concurrent.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class MemoryAccountTest {
    private static final int MEGABYTE = 1 << 20;

    private final RequestMemory memory = new RequestMemory(8 * MEGABYTE, 4 * MEGABYTE);

    @Test
    void oneUserLeavesRoomForOthers() {
        try (MemoryAccount first = memory.open("greedy");
                MemoryAccount second = memory.open("greedy");
                MemoryAccount other = memory.open("other")) {
            first.charge(4 * MEGABYTE);

            assertThatThrownBy(() -> second.charge(3 * MEGABYTE)).hasMessageContaining("gives one user");
            second.charge(2 * MEGABYTE);
            other.charge(2 * MEGABYTE);
            assertThat(memory.used()).isEqualTo(8 * MEGABYTE);
        }
    }

    @Test
    void aLoopMayUseItsMemoryAgainAndAgain() {
        try (MemoryAccount request = memory.open("user")) {
            for (int turn = 0; turn < 10; turn++) {
                request.run(
                        () -> MemoryAccount.temporarily(() -> new GrowingBytes(MemoryAccount.current(), 3 * MEGABYTE)));
            }

            assertThat(request.held()).isZero();
        }
    }

    @Test
    void parallelWorkIsChargedToItsRequest() {
        try (MemoryAccount request = memory.open("user")) {
            assertThatThrownBy(() -> request.run(() -> Futures.inParallel(
                            List.of(1, 2, 3, 4, 5), _ -> new GrowingBytes(MemoryAccount.current(), MEGABYTE))))
                    .hasMessageContaining("needs more than");
        }
    }

    @Property(seed = "1")
    void closingARequestFreesEverythingWhateverItsStepsDo(@ForAll long seed) {
        RequestMemory node = new RequestMemory(8 * MEGABYTE, 4 * MEGABYTE);
        Random random = new Random(seed);
        List<MemoryAccount> accounts = new ArrayList<>(List.of(node.open("user")));
        for (int step = 0; step < 60; step++) {
            MemoryAccount account = accounts.get(random.nextInt(accounts.size()));
            switch (random.nextInt(5)) {
                case 0 -> accounts.add(account.step());
                case 1 -> account.close();
                default -> {
                    var _ = catchThrowable(() -> account.charge(random.nextInt(MEGABYTE)));
                }
            }
            assertThat(node.used()).isBetween(accounts.getFirst().held(), 4L * MEGABYTE);
        }
        accounts.getFirst().close();
        accounts.forEach(late -> late.charge(MEGABYTE));

        assertThat(node.used()).isZero();
    }
}
