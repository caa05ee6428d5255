package io.cleave.node.coordination.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class PageSizeTest {
    @Test
    void growsWhileDocumentsAreSmallAndShrinksWhenTheyAreNot() {
        PageSize size = new PageSize(1000);
        List<Integer> asked = new ArrayList<>();
        for (int largest : new int[] {100, 100, 100, 1 << 20, 50 << 20, 100}) {
            size.read(asked::add);
            size.adaptTo(largest);
        }

        assertThat(asked).containsExactly(4, 32, 256, 1000, 4, 1);
    }

    @Test
    void halvesAPageThatANodeHasNoMemoryFor() {
        PageSize size = new PageSize(1000);
        size.adaptTo(100);

        int read = size.read(count -> {
            if (count > 10) {
                throw new CleaveException(ErrorCode.CIRCUIT_BREAKING, "no memory");
            }
            return count;
        });

        assertThat(read).isEqualTo(8);
        assertThat(size.retries()).isEqualTo(2);
    }

    @Test
    void givesUpWithTheRefusalWhenOneDocumentKeepsNotFitting() {
        CleaveException refusal = new CleaveException(ErrorCode.CIRCUIT_BREAKING, "no memory");
        PageSize size = new PageSize(1000);

        assertThatThrownBy(() -> size.read(_ -> {
                    throw refusal;
                }))
                .isSameAs(refusal);
        // Two halvings, and the few pauses of a task that has done nothing yet.
        assertThat(size.retries()).isBetween(3, 8);
    }
}
