package io.cleave.control.placement;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import java.util.List;
import java.util.stream.Collectors;

/** Says why a request cannot be planned. */
public final class Refusal {
    private static final int REASONS_SHOWN = 10;

    private Refusal() {}

    public static CleaveException of(String reason) {
        return new CleaveException(ErrorCode.ILLEGAL_ARGUMENT, reason);
    }

    static CleaveException of(String what, List<String> reasons) {
        String shown = reasons.stream().limit(REASONS_SHOWN).collect(Collectors.joining("; "));
        int more = reasons.size() - REASONS_SHOWN;
        return of("%s: %s%s".formatted(what, shown, more > 0 ? "; and %d more".formatted(more) : ""));
    }
}
