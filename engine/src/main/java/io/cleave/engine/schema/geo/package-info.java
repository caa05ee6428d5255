/** Points, shapes and distances on the earth, in the forms in which users write them. */
package io.cleave.engine.schema.geo;
