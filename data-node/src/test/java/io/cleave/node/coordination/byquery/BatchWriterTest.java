package io.cleave.node.coordination.byquery;

import static org.assertj.core.api.Assertions.assertThat;

import io.cleave.engine.schema.format.Stamp;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.node.coordination.documents.Item;
import io.cleave.node.coordination.documents.ItemResult;
import io.cleave.node.storage.document.Condition;
import io.cleave.node.storage.document.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class BatchWriterTest {
    private static final List<Item> ITEMS = IntStream.range(0, 100)
            .mapToObj(id ->
                    new Item(Item.Verb.DELETE, "books", new Write("" + id, null, null, Condition.ALWAYS), false, null))
            .toList();

    private final List<String> written = new ArrayList<>();

    private ItemResult write(Item item) {
        written.add(item.write().id());
        return new ItemResult.Done(
                "books", item.write().id(), new Stamp(1, 1, 1), ItemResult.Result.DELETED, 1, 1, false, null);
    }

    @Test
    void aRefusedBatchIsHalvedUntilItFits() {
        BatchWriter writer = new BatchWriter(items -> {
            if (items.size() > 20) {
                throw new CleaveException(ErrorCode.CIRCUIT_BREAKING, "no memory");
            }
            return items.stream().map(this::write).toList();
        });

        assertThat(writer.write(ITEMS)).hasSize(100).allMatch(outcome -> outcome.status() == 200);
        assertThat(written)
                .isEqualTo(ITEMS.stream().map(item -> item.write().id()).toList());
        assertThat(writer.retries()).isEqualTo(3);
    }

    @Test
    void aDocumentThatNeverFitsFailsAloneAndNoOtherIsWrittenTwice() {
        CleaveException tooLong = new CleaveException(ErrorCode.CONTENT_TOO_LONG, "too long");
        BatchWriter writer = new BatchWriter(items -> items.stream()
                .map(item -> item.equals(ITEMS.get(7)) ? new ItemResult.Failed("books", "7", tooLong) : write(item))
                .toList());

        assertThat(writer.write(ITEMS).get(7).status()).isEqualTo(413);
        assertThat(written).hasSize(99).doesNotHaveDuplicates();
    }
}
