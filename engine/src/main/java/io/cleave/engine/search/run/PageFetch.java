package io.cleave.engine.search.run;

import static java.util.Objects.requireNonNull;

import io.cleave.engine.search.hit.Hit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The hits of a page that came without their documents, and which part must fetch each. */
public final class PageFetch {
    private final List<Hit> page;
    private final Map<Long, Integer> positions = new HashMap<>();
    private final Map<Integer, List<Hit>> byRank = new HashMap<>();

    public PageFetch(SearchResult result) {
        page = result.page();
        for (int i = 0; i < page.size(); i++) {
            Hit hit = page.get(i);
            if (hit.json() == null) {
                positions.put(hit.place(), i);
                byRank.computeIfAbsent(hit.rank(), _ -> new ArrayList<>()).add(hit);
            }
        }
    }

    public boolean isNeeded() {
        return !positions.isEmpty();
    }

    public List<Hit> wantedFrom(Part part) {
        List<Hit> wanted = new ArrayList<>();
        for (Part.Slot slot : part.slots()) {
            wanted.addAll(byRank.getOrDefault(slot.rank(), List.of()));
        }
        return wanted;
    }

    /** Puts fetched hits in their places. */
    public void accept(List<Hit> fetched) {
        fetched.forEach(hit -> page.set(requireNonNull(positions.get(hit.place())), hit));
    }
}
