/** Remotes, wide searches, node roles, pipelines and lifecycles, on real processes. */
package io.cleave.tests.wide;
