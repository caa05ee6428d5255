package io.cleave.engine.support.memory;

import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import org.jspecify.annotations.Nullable;

/**
 * The memory that a request holds on one node, or that a step of it does. Any thread may call it.
 *
 * <p>Code charges {@link #current} before it allocates, and need not release anything: closing an account releases all
 * that was charged to it. A loop therefore runs each turn {@link #temporarily}, and charges what it keeps afterwards.
 */
public final class MemoryAccount implements AutoCloseable {
    /** For the node's own work, which is bounded in other ways and must never be refused. */
    public static final MemoryAccount UNMETERED = new MemoryAccount(null, "", null);

    private static final ScopedValue<MemoryAccount> CURRENT = ScopedValue.newInstance();
    /** Memory is taken from the node in steps, so that few charges meet other requests. */
    private static final long STEP = 32 << 10;

    private final @Nullable RequestMemory memory;
    private final String user;
    private final @Nullable MemoryAccount parent;
    /** The request's own account, which is the lock of all its steps. */
    private final MemoryAccount root;

    private long held;
    private long taken;
    private long takenFromReserve;
    private boolean closed;

    MemoryAccount(RequestMemory memory, String user) {
        this(memory, user, null);
    }

    private MemoryAccount(@Nullable RequestMemory memory, String user, @Nullable MemoryAccount parent) {
        this.memory = memory;
        this.user = user;
        this.parent = parent;
        this.root = parent == null ? this : parent.root;
    }

    public static MemoryAccount current() {
        return CURRENT.orElse(UNMETERED);
    }

    /** Runs the work, and releases what it has charged. */
    public static <T extends @Nullable Object, X extends Throwable> T temporarily(ScopedValue.CallableOp<T, X> work)
            throws X {
        try (MemoryAccount step = current().step()) {
            return step.run(work);
        }
    }

    /** Whether this is how {@link #charge} refuses, here or on another node. */
    public static boolean isRefusal(@Nullable CleaveException failure) {
        return failure != null && failure.code() == ErrorCode.CIRCUIT_BREAKING;
    }

    /** Runs the work with this as the current account. */
    public <T extends @Nullable Object, X extends Throwable> T run(ScopedValue.CallableOp<T, X> work) throws X {
        return ScopedValue.where(CURRENT, this).call(work);
    }

    /** An account whose charges count here too, until it is closed. */
    public MemoryAccount step() {
        return memory == null ? this : new MemoryAccount(memory, user, this);
    }

    /** An account of the same user, and with the request's charges so far, for work that outlives the request. */
    public MemoryAccount fork() {
        if (memory == null) {
            return this;
        }
        MemoryAccount fork = memory.open(user);
        fork.chargeRegardless(root.held());
        return fork;
    }

    public boolean isMetered() {
        return memory != null;
    }

    public String user() {
        return user;
    }

    public long held() {
        synchronized (root) {
            return held;
        }
    }

    /** Whether its request or step has ended, after which a charge counts nothing. */
    public boolean isClosed() {
        synchronized (root) {
            return closed || (parent != null && parent.isClosed());
        }
    }

    /** Counts the bytes, or throws a refusal that names the limit. */
    public void charge(long bytes) {
        change(bytes, true);
    }

    /** For memory that is in use already, or whose lack would lose the answer to a write. */
    public void chargeRegardless(long bytes) {
        change(bytes, false);
    }

    public void release(long bytes) {
        change(-bytes, false);
    }

    @Override
    public void close() {
        if (memory != null) {
            synchronized (root) {
                release(held);
                closed = true;
            }
        }
    }

    private void change(long bytes, boolean mayRefuse) {
        if (memory == null) {
            return;
        }
        synchronized (root) {
            if (isClosed()) {
                return;
            }
            root.cover(memory, root.held + bytes, mayRefuse);
            for (MemoryAccount account = this; account != null; account = account.parent) {
                account.held += bytes;
            }
        }
    }

    private void cover(RequestMemory node, long total, boolean mayRefuse) {
        long needed = Math.ceilDiv(total, STEP) * STEP;
        if (needed > taken && mayRefuse) {
            takenFromReserve += node.take(user, needed - taken, needed) ? needed - taken : 0;
        } else if (needed > taken) {
            node.quota().take(user, needed - taken);
        } else if (needed < taken - 2 * STEP || needed == 0) {
            long toReserve = Math.min(takenFromReserve, taken - needed);
            if (toReserve > 0) {
                node.reserve().giveBack(user, toReserve);
                takenFromReserve -= toReserve;
            }
            node.quota().giveBack(user, taken - needed - toReserve);
        } else {
            return;
        }
        taken = needed;
    }
}
