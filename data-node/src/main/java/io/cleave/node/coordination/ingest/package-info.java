/**
 * Changes documents on their way in.
 *
 * <p>A <em>pipeline</em> is a list of <em>steps</em>, each a <em>processor</em> and what to do if it fails. They work on
 * an <em>event</em>: a document as a tree, with its metadata. A pipeline runs once, before the document is routed, so
 * logs and replicas see only what it made.
 */
package io.cleave.node.coordination.ingest;
