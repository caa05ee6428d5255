package io.cleave.ui;

/** What a data node answered. A long text is cut short, and {@code whole} is then false. */
public record RawAnswer(int status, String text, boolean whole) {}
