/** Takes and restores snapshots, through Elasticsearch's {@code _snapshot} API. */
package io.cleave.node.backup;
