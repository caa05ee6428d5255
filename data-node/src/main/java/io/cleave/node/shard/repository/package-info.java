/**
 * Where snapshots are kept: a shared folder or an S3 bucket.
 *
 * <p>A <i>blob</i> is written whole or not at all. {@code files/} holds segment files, named by their content, so that
 * snapshots share them. {@code contents/} says which files make up each shard of a snapshot. A snapshot exists once its
 * summary is in {@code snapshots/}, which is written last and deleted first. {@code locks/} keeps a deletion apart from
 * every other change, whichever cluster makes it.
 */
package io.cleave.node.shard.repository;
