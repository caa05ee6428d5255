package io.cleave.node.coordination.access;

import io.cleave.model.access.ApiKey;
import io.cleave.model.access.Authenticator;
import io.cleave.model.access.Directory;
import io.cleave.model.access.Hashes;
import io.cleave.model.access.Identity;
import io.cleave.model.access.Privilege;
import io.cleave.model.access.Rights;
import io.cleave.model.access.User;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Who the current request acts for. It passes to every thread that the request starts, so that parallel work cannot
 * shed it. A thread that no request started acts for nobody, and may do nothing that needs a privilege.
 */
public final class Caller {
    private static final int SIGNATURE_LENGTH = 32;
    private static final Authenticator NO_SECRET = new Authenticator("", "-", () -> Topology.NONE, () -> 0);
    /** No user can have its name. */
    private static final Caller NOBODY = new Caller(
            new Identity(new User("<nobody>", "", List.of(), false, Map.of()), null, new Rights(List.of(), List.of())),
            Privilege.ADMINISTER,
            NO_SECRET);

    private static final ThreadLocal<@Nullable Caller> CURRENT = new InheritableThreadLocal<>();

    private final Identity identity;
    private final Privilege onNames;
    private final Authenticator signer;
    private final boolean administers;

    /** Whether the request has reached a collection that the caller may see only through a filter. */
    private volatile boolean confined;

    private volatile boolean refused;

    Caller(Identity identity, Privilege onNames, Authenticator signer) {
        this.identity = identity;
        this.onNames = onNames;
        this.signer = signer;
        administers = identity.rights().has(Privilege.ADMINISTER);
    }

    public static Caller current() {
        Caller caller = CURRENT.get();
        return caller == null ? NOBODY : caller;
    }

    public <T> T run(Supplier<T> work) {
        Caller outer = CURRENT.get();
        CURRENT.set(this);
        try {
            return work.get();
        } finally {
            CURRENT.set(outer);
        }
    }

    public Identity identity() {
        return identity;
    }

    /** What the route needs on each name in an index expression. */
    public Privilege onNames() {
        return onNames;
    }

    public boolean administers() {
        return administers;
    }

    public boolean may(Privilege privilege, String name) {
        return administers || identity.rights().has(privilege, name);
    }

    public void require(Privilege privilege) {
        if (!identity.rights().has(privilege)) {
            throw lacks(privilege, null);
        }
    }

    public void require(Privilege privilege, String name) {
        if (!may(privilege, name)) {
            throw lacks(privilege, name);
        }
    }

    public CleaveException lacks(Privilege privilege, @Nullable String name) {
        refused = true;
        return identity.lacks(privilege, name);
    }

    /** Another refusal that follows from the caller's rights. */
    public CleaveException forbidden(String reason) {
        refused = true;
        return new CleaveException(ErrorCode.FORBIDDEN, reason);
    }

    /** Whether any part of the request was refused in those ways, which the status of a bulk does not show. */
    public boolean wasRefused() {
        return refused;
    }

    /** Notes that the request reads a collection through a filter that the caller may not look past. */
    public void confine() {
        confined = true;
    }

    public boolean isConfined() {
        return confined;
    }

    /** For a feature that would show something of the documents that a query does not match. */
    public void requireUnfiltered(String feature) {
        if (confined) {
            throw forbidden("%s could show what lies outside the filter of the alias, which [%s] may not see"
                    .formatted(feature, identity.label()));
        }
    }

    /** Signs the id of a scroll or point in time, which is then good for this caller alone, while its rights last. */
    public String seal(String id) {
        return id + signature(id, confined);
    }

    /** What this caller sealed, or null. A request that continues a confined one is confined too. */
    public @Nullable String unseal(String sealed) {
        int end = Math.max(0, sealed.length() - SIGNATURE_LENGTH);
        String id = sealed.substring(0, end);
        if (Hashes.same(sealed.substring(end), signature(id, true))) {
            confine();
            return id;
        }
        return Hashes.same(sealed.substring(end), signature(id, false)) ? id : null;
    }

    private String signature(String id, boolean filtered) {
        // Nobody has no secret, so anyone could forge what it signed.
        require(Privilege.READ);
        ApiKey key = identity.key();
        String holder = key == null ? identity.user().name() : Directory.KEYS + key.id();
        return signer.sign("cursor", String.join("\n", holder, identity.rights().toString(), "" + filtered, id))
                .substring(0, SIGNATURE_LENGTH);
    }
}
