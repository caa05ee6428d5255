/** Takes named values out of a line of text, for pipelines and for scripts. */
package io.cleave.engine.support.text;
