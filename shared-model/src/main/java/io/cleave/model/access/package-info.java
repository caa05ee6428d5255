/**
 * Who a caller is, and what that caller may do.
 *
 * <p>A <em>role</em> grants <em>privileges</em>, on the cluster or on the names that match its patterns. A <em>user</em>
 * has roles, and an <em>API key</em> has its owner's or a part of them. The <em>directory</em> is all three as one
 * topology holds them, so every process can check credentials alone. An <em>identity</em> is a user or key that has
 * proved itself, with its <em>rights</em> of the moment.
 *
 * <p>An <em>external user</em> shows a token of the OpenID provider instead, and gets roles by the directory's <em>role
 * mappings</em>. The apps give this package the one call that fetches the provider's keys.
 */
package io.cleave.model.access;
