/** Reaches any cluster by URL, with the user's credentials. */
package io.cleave.cli.client;
