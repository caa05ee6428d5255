package io.cleave.model.access;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What an identity may do.
 *
 * @param limits if there are any, one of these must grant a privilege too
 */
public record Rights(List<Role> roles, List<Role> limits) {
    /** On the cluster or, for a privilege on collections, on at least one name. */
    public boolean has(Privilege privilege) {
        return allow(privilege, null);
    }

    /** On a collection or an alias. A pattern is covered only if all that it could match is. */
    public boolean has(Privilege privilege, String name) {
        return allow(privilege, name.endsWith(":_all") ? name.substring(0, name.length() - 4) + "*" : name);
    }

    private boolean allow(Privilege privilege, @Nullable String name) {
        return anyGrants(roles, privilege, name) && (limits.isEmpty() || anyGrants(limits, privilege, name));
    }

    private static boolean anyGrants(List<Role> roles, Privilege privilege, @Nullable String name) {
        for (Role role : roles) {
            if (role.grants(privilege, name)) {
                return true;
            }
        }
        return false;
    }

    /** The strictest that any of the roles sets. */
    public Limits rates() {
        Limits strictest = Limits.NONE;
        for (List<Role> some : List.of(roles, limits)) {
            for (Role role : some) {
                strictest = role.limits().equals(Limits.NONE) ? strictest : strictest.and(role.limits());
            }
        }
        return strictest;
    }
}
