/** What nodes spend their processors on, as they report it. A <em>tenant</em> is one routing value of one collection. */
package io.cleave.model.load;
