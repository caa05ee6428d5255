package io.cleave.engine.support.wire;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.apache.lucene.util.BytesRef;

class WireTest {
    @Property(tries = 300, seed = "1")
    void readsWhatWasWritten(@ForAll List<Long> numbers, @ForAll String text, @ForAll int fixed, @ForAll double real) {
        WireWriter out = new WireWriter(0)
                .writeList(numbers, WireWriter::writeNumber)
                .writeString(text)
                .writeInt(fixed)
                .writeDouble(real);

        WireReader in = new WireReader(out.toBytes());

        assertThat(in.readList(WireReader::readNumber)).isEqualTo(numbers);
        assertThat(in.readString()).isEqualTo(text);
        assertThat(in.readInt()).isEqualTo(fixed);
        assertThat(in.readDouble()).isEqualTo(real);
    }

    @Property(tries = 100, seed = "2")
    void neverReadsPastTheEndOfItsSlice(@ForAll String text) {
        BytesRef whole = new WireWriter().writeString(text).toBytes();

        WireReader cut = new WireReader(new BytesRef(whole.bytes, 0, whole.length - 1));

        assertThatThrownBy(cut::readString).isInstanceOf(IndexOutOfBoundsException.class);
    }
}
