/**
 * {@code ./cleave bench api}: times any cluster that speaks the Elasticsearch API. The launcher runs these sources
 * directly, with the command line's libraries, so they use nothing else of the tests.
 */
package io.cleave.tests.bench;
