/** The console's templates, and the values that they show. It lays things out, and decides nothing about the cluster. */
package io.cleave.ui;
