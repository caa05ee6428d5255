package io.cleave.control.placement;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/**
 * A minimum-cost flow, grown one unit at a time along the cheapest path to the sink. A path may run backwards over
 * earlier units and so re-route them, which keeps the whole flow the cheapest for the units sent so far.
 */
final class FlowNetwork {
    /** The cost of an edge's next unit, given how many it carries. It is never negative and never falls. */
    interface Price {
        long of(int carried);
    }

    static final class Vertex {
        private final List<Edge> out = new ArrayList<>();
        private final List<Edge> in = new ArrayList<>();
        // Keeps the cost of every step non-negative, so that Dijkstra's search holds with backward steps too.
        private long potential;
        private long distance;
        private int reachedIn;
        private @Nullable Edge via;
    }

    static final class Edge {
        private final Vertex from;
        private final Vertex to;
        private final int capacity;
        private final Price price;
        private int carried;

        private Edge(Vertex from, Vertex to, int capacity, Price price) {
            this.from = from;
            this.to = to;
            this.capacity = capacity;
            this.price = price;
        }

        boolean isUsed() {
            return carried > 0;
        }
    }

    private record Visit(Vertex vertex, long distance, int order) {}

    final Vertex sink = new Vertex();

    private final List<Edge> intoSink = new ArrayList<>();

    // Of equally cheap visits, those with the fewest ways on come first. So most searches meet the sink after a few
    // steps.
    private final Comparator<Visit> cheapestFirst = Comparator.comparingLong(Visit::distance)
            .thenComparingInt(visit -> visit.vertex().out.size())
            .thenComparingInt(Visit::order);
    private int search;
    private int visits;

    Edge connect(Vertex from, Vertex to, int capacity, Price price) {
        Edge edge = new Edge(from, to, capacity, price);
        from.out.add(edge);
        if (to == sink) {
            intoSink.add(edge);
        }
        return edge;
    }

    /** Sends one unit to the sink, unless there is no way. */
    boolean send(Vertex source) {
        search++;
        discountLastStep();
        PriorityQueue<Visit> frontier = new PriorityQueue<>(cheapestFirst);
        List<Vertex> settled = new ArrayList<>();
        reach(source, 0, null, frontier);
        for (Visit visit = frontier.poll(); visit != null; visit = frontier.poll()) {
            Vertex vertex = visit.vertex();
            if (vertex == sink) {
                settled.forEach(passed -> passed.potential += passed.distance - sink.distance);
                augment();
                return true;
            }
            if (visit.distance() == vertex.distance) {
                settled.add(vertex);
                expand(vertex, frontier);
            }
        }
        return false;
    }

    /** Every path pays at least the cheapest last step. Were that left in, a search would visit all the network before paying it. */
    private void discountLastStep() {
        intoSink.stream()
                .filter(edge -> edge.carried < edge.capacity)
                .mapToLong(edge -> edge.from.potential + edge.price.of(edge.carried))
                .min()
                .ifPresent(cheapest -> sink.potential = cheapest);
    }

    private void expand(Vertex vertex, PriorityQueue<Visit> frontier) {
        long base = vertex.distance + vertex.potential;
        for (Edge edge : vertex.out) {
            if (edge.carried < edge.capacity) {
                reach(edge.to, base + edge.price.of(edge.carried) - edge.to.potential, edge, frontier);
            }
        }
        for (Edge edge : vertex.in) {
            reach(edge.from, base - edge.price.of(edge.carried - 1) - edge.from.potential, edge, frontier);
        }
    }

    private void reach(Vertex vertex, long distance, @Nullable Edge via, PriorityQueue<Visit> frontier) {
        if (vertex.reachedIn != search || distance < vertex.distance) {
            vertex.reachedIn = search;
            vertex.distance = distance;
            vertex.via = via;
            frontier.add(new Visit(vertex, distance, visits++));
        }
    }

    /** Only edges that carry something can be walked backwards, so only those are listed as coming in. */
    private void augment() {
        Vertex vertex = sink;
        for (Edge edge = vertex.via; edge != null; edge = vertex.via) {
            if (edge.to == vertex) {
                if (edge.carried++ == 0) {
                    vertex.in.add(edge);
                }
                vertex = edge.from;
            } else {
                if (--edge.carried == 0) {
                    edge.to.in.remove(edge);
                }
                vertex = edge.to;
            }
        }
    }
}
