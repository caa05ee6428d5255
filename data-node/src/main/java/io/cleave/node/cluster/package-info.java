/** The bottom layer: configuration, the local topology and the transport. It never sees a document. */
package io.cleave.node.cluster;
