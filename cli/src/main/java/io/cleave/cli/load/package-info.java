/**
 * Loads files into a collection. Every file is read twice, as a stream. The <em>survey</em> learns what each field
 * holds and writes nothing, so a file that is damaged or ambiguous loads no record. The second pass sends the records.
 */
package io.cleave.cli.load;
