package io.cleave.model.error;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** A failure with a code and a message for the user. Both survive the trip between processes. */
public final class CleaveException extends RuntimeException {
    /** A reason may quote its request, and a bulk may repeat it for each item. */
    private static final int LONGEST_REASON = 2000;

    private final ErrorCode code;
    private long retryAfterSeconds = 1;

    public CleaveException(ErrorCode code, String message) {
        this(code, message, null);
    }

    public CleaveException(ErrorCode code, String message, @Nullable Throwable cause) {
        // A refusal is an ordinary answer, and a bulk can hold thousands: only a fault needs its stack.
        super(shortened(message), cause, true, code == ErrorCode.INTERNAL);
        this.code = code;
    }

    /** The failure itself if it has a code, or else an internal error that names it. */
    public static CleaveException of(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof CleaveException coded) {
                return coded;
            }
        }
        return new CleaveException(ErrorCode.INTERNAL, failure.toString(), failure);
    }

    /** A refusal of a request that came too soon. */
    public static CleaveException tooSoon(String message, Duration wait) {
        CleaveException refusal = new CleaveException(ErrorCode.ES_REJECTED_EXECUTION, message);
        refusal.retryAfterSeconds = Math.max(1, Math.ceilDiv(wait.toMillis(), 1000));
        return refusal;
    }

    /** When a request that was refused with a 429 is worth sending again. It stays within this process. */
    public long retryAfterSeconds() {
        return retryAfterSeconds;
    }

    public ErrorCode code() {
        return code;
    }

    public String reason() {
        return String.valueOf(getMessage());
    }

    private static String shortened(String reason) {
        return reason.length() <= LONGEST_REASON
                ? reason
                : reason.substring(0, LONGEST_REASON / 2) + " ... "
                        + reason.substring(reason.length() - LONGEST_REASON / 2);
    }
}
