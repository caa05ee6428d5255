/** The command line. The {@code cleave} script builds it and hands over to {@link io.cleave.cli.Cleave}. */
package io.cleave.cli;
