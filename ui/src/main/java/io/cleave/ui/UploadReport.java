package io.cleave.ui;

import java.util.List;

/**
 * What the loader said of a file.
 *
 * @param result its summary, or in a preview the first documents
 * @param notes the fields that it found, and the records that it rejected
 */
public record UploadReport(boolean failed, List<String> result, List<String> notes) {}
