package io.cleave.cli.load;

import static java.util.Objects.requireNonNullElse;

import io.cleave.cli.terminal.CommandException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.Reader;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.function.LongConsumer;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.BoundedInputStream;
import org.apache.commons.io.input.ProxyReader;
import tools.jackson.core.exc.JacksonIOException;

/** One file as text, to be read any number of times. */
final class Input implements AutoCloseable {
    private static final int MAX_RECORD_CHARACTERS = 100_000_000;
    private static final int BUFFER = 1 << 16;
    private static final int HEAD_CHARACTERS = 1 << 20;

    /** What is done with the text. */
    interface Pass<T> {
        T over(Text text) throws IOException;
    }

    /** Refuses a record without end before it fills the heap. */
    final class Text extends ProxyReader {
        private final BoundedInputStream file;
        private long sinceRecord;

        private Text(Reader decoded, BoundedInputStream file) {
            super(decoded);
            this.file = file;
        }

        void endRecord() {
            sinceRecord = 0;
            progress.accept(file.getCount());
        }

        @Override
        protected void afterRead(int count) {
            sinceRecord += count;
            if (sinceRecord > MAX_RECORD_CHARACTERS) {
                throw new CommandException(
                        "%s: a record is longer than %d characters".formatted(name, MAX_RECORD_CHARACTERS));
            }
        }
    }

    private final String name;
    private final Path path;
    private final boolean temporary;
    private final Charset encoding;
    private LongConsumer progress = _ -> {};

    private Input(String name, Path path, boolean temporary, Charset encoding) {
        this.name = name;
        this.path = path;
        this.temporary = temporary;
        this.encoding = encoding;
    }

    /** A pipe, or {@code -} for standard input, is kept in a temporary file. */
    static Input of(Path given, Charset encoding) throws IOException {
        String name = given.toString();
        boolean standard = name.equals("-");
        if (!standard && (!Files.isReadable(given) || Files.isDirectory(given))) {
            throw new CommandException(
                    name + (Files.exists(given) ? " is not a file that can be read" : " does not exist"));
        }
        if (!standard && Files.isRegularFile(given)) {
            return new Input(name, given, false, encoding);
        }
        Path copy = Files.createTempFile("cleave-load-", null);
        copy.toFile().deleteOnExit();
        try (InputStream pipe = standard ? System.in : Files.newInputStream(given);
                OutputStream out = Files.newOutputStream(copy)) {
            pipe.transferTo(out);
        }
        return new Input(standard ? "standard input" : name, copy, true, encoding);
    }

    long size() throws IOException {
        return Files.size(path);
    }

    boolean hasExtension(String... extensions) {
        String plain = name.toLowerCase(Locale.ROOT).replaceFirst("\\.gz$", "");
        return Stream.of(extensions).anyMatch(extension -> plain.endsWith("." + extension));
    }

    /** The listener hears how many bytes of the file a pass has read. */
    void onProgress(LongConsumer listener) {
        progress = listener;
    }

    String head() {
        return read(text -> {
            char[] head = new char[HEAD_CHARACTERS];
            return new String(head, 0, IOUtils.read(text, head));
        });
    }

    <T> T read(Pass<T> pass) {
        try (BoundedInputStream file =
                        BoundedInputStream.builder().setPath(path).get();
                BOMInputStream bytes = BOMInputStream.builder()
                        .setInputStream(unzipped(new BufferedInputStream(file, BUFFER)))
                        .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
                        .get()) {
            Charset charset = bytes.hasBOM() ? Charset.forName(bytes.getBOMCharsetName()) : encoding;
            return pass.over(new Text(new InputStreamReader(bytes, charset.newDecoder()), file));
        } catch (IOException failure) {
            throw unreadable(failure);
        } catch (JacksonIOException failure) {
            throw unreadable(requireNonNullElse(failure.getCause(), failure));
        }
    }

    private static InputStream unzipped(BufferedInputStream bytes) throws IOException {
        bytes.mark(2);
        int magic = bytes.read() | bytes.read() << 8;
        bytes.reset();
        return magic == GZIPInputStream.GZIP_MAGIC ? new GZIPInputStream(bytes, BUFFER) : bytes;
    }

    private CommandException unreadable(Throwable failure) {
        return new CommandException(
                failure instanceof CharacterCodingException
                        ? "%s is not %s text. Name its encoding, such as --encoding windows-1252; save a workbook as CSV, and unpack an archive."
                                .formatted(name, encoding)
                        : "%s cannot be read: %s"
                                .formatted(name, requireNonNullElse(failure.getMessage(), "it ends too soon")));
    }

    @Override
    public void close() throws IOException {
        if (temporary) {
            Files.delete(path);
        }
    }

    @Override
    public String toString() {
        return name;
    }
}
