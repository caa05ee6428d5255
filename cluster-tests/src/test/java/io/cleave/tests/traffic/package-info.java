/** Concurrent clients that know what every answer must be, and so check the promises while a test disturbs the cluster. */
package io.cleave.tests.traffic;
