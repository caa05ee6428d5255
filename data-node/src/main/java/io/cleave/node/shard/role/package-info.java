/** What a core and its present role, primary or replica, know of each other. */
package io.cleave.node.shard.role;
