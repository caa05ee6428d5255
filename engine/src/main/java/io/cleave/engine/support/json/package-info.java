/** Reading the JSON of mappings and searches strictly, so that nothing a user wrote is passed over in silence. */
package io.cleave.engine.support.json;
