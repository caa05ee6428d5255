package io.cleave.engine.search.hit;

import org.apache.lucene.search.FieldComparator;

/** Compares as another comparator does, but for how it reads a segment. */
abstract class ForwardingComparator<T> extends FieldComparator<T> {
    private final FieldComparator<T> inner;

    ForwardingComparator(FieldComparator<T> inner) {
        this.inner = inner;
    }

    @Override
    public int compare(int left, int right) {
        return inner.compare(left, right);
    }

    @Override
    public int compareValues(T left, T right) {
        return inner.compareValues(left, right);
    }

    @Override
    public void setTopValue(T value) {
        inner.setTopValue(value);
    }

    @Override
    public void setSingleSort() {
        inner.setSingleSort();
    }

    @Override
    public T value(int slot) {
        return inner.value(slot);
    }
}
