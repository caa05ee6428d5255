/** The {@code _security} endpoints, which keep users, roles and API keys in the topology. */
package io.cleave.node.rest.security;
