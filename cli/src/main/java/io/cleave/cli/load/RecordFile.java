package io.cleave.cli.load;

/** A file in one of the formats. */
interface RecordFile {
    /** The first pass. Throws if the file is so damaged that its records cannot be told apart. */
    void survey();

    void send(Sink sink);
}
