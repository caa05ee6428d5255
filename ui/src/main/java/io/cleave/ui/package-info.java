/** The web console: templates, and the records that they show. The control plane fills those and serves the pages. */
package io.cleave.ui;
