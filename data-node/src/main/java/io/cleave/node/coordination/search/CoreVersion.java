package io.cleave.node.coordination.search;

import io.cleave.engine.support.wire.Codec;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.FilterLeafReader;
import org.apache.lucene.index.LeafReaderContext;
import org.apache.lucene.index.SegmentReader;
import org.apache.lucene.util.BitUtil;

/**
 * Tells whether a shard's term statistics may have changed. Copies that show the same checkpoint have the same one.
 *
 * @param written its Lucene documents, deleted ones included
 */
record CoreVersion(long segments, long written, long live) {
    static final Codec<CoreVersion> CODEC = new Codec<>(
            (out, version) ->
                    out.writeLong(version.segments).writeNumber(version.written).writeNumber(version.live),
            in -> new CoreVersion(in.readLong(), in.readNumber(), in.readNumber()));

    static CoreVersion of(DirectoryReader core) {
        long segments = 0;
        for (LeafReaderContext leaf : core.leaves()) {
            // The ids of one process differ at their ends.
            byte[] id = ((SegmentReader) FilterLeafReader.unwrap(leaf.reader()))
                    .getSegmentInfo()
                    .info
                    .getId();
            segments = segments * 0x9E3779B97F4A7C15L + (long) BitUtil.VH_LE_LONG.get(id, id.length - Long.BYTES);
        }
        return new CoreVersion(segments, core.maxDoc(), core.numDocs());
    }
}
