/** The Rebalance API: it reads parameters, hands a decision to the leader, and renders the answer in Solr's form. */
package io.cleave.control.rebalance;
