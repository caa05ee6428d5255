/** The REST endpoints that search, count, and describe fields. */
package io.cleave.node.rest.search;
