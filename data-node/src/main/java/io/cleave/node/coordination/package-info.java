/**
 * What a request does across the cluster: names, access, routing, scatter and gather, the catalog, pipelines, backups
 * and tasks. It never sees HTTP.
 */
package io.cleave.node.coordination;
