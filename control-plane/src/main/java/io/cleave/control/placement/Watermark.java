package io.cleave.control.placement;

import io.cleave.model.units.ByteSize;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** How full a disk may get: a share of it such as {@code 85%}, or the bytes to keep free such as {@code 50gb}. */
record Watermark(String setting, double freeShare, long freeBytes) {
    private static final Pattern PERCENT = Pattern.compile("(100|\\d{1,2}(?:\\.\\d{1,6})?)%");

    Watermark with(Settings settings) {
        return settings.text(setting).map(this::parse).orElse(this);
    }

    private Watermark parse(String text) {
        Matcher percent = PERCENT.matcher(text);
        if (percent.matches()) {
            return new Watermark(setting, 1 - Double.parseDouble(percent.group(1)) / 100, Long.MAX_VALUE);
        }
        if (!text.matches("(?i).*[a-z]")) {
            throw Refusal.of(
                    "[%s] must be a share such as 85%% or a size such as 50gb, not [%s]".formatted(setting, text));
        }
        return new Watermark(setting, 1, ByteSize.parse(text, setting));
    }

    long bytesToKeepFree(Usage.Disk disk) {
        return Math.min(freeBytes, (long) (disk.totalBytes() * freeShare));
    }
}
