/**
 * Operations as data, so that they can be stored and resumed.
 *
 * <p>An <em>operation</em> is one request. It has a <em>task</em> for each collection that it changes: a <em>goal</em>,
 * and the <em>progress</em> towards it. The tasks of one collection run one after another, in the order they came.
 */
package io.cleave.control.operation;
