package io.cleave.engine.search.run;

import static java.util.Objects.requireNonNullElse;

import io.cleave.engine.search.suggest.Lead;
import io.cleave.engine.search.term.TermCounts;
import io.cleave.engine.support.wire.Codec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/**
 * What parts have found besides hits and buckets.
 *
 * @param leads by the names of their suggesters
 */
public record Remarks(TermCounts terms, Map<String, List<Lead>> leads, List<PartProfile> profiles) {
    /** Nothing is ever added to it. */
    static final Remarks NONE = empty();

    private static final Codec<Remarks> SOME = new Codec<>(
            (out, remarks) -> {
                TermCounts.CODEC.write(out, remarks.terms);
                out.writeList(
                                remarks.leads.entrySet(),
                                (_, each) ->
                                        out.writeString(each.getKey()).writeList(each.getValue(), Lead.CODEC::write))
                        .writeList(remarks.profiles, PartProfile.CODEC::write);
            },
            in -> new Remarks(
                    TermCounts.CODEC.read(in),
                    in.readList(_ -> Map.entry(in.readString(), in.readList(Lead.CODEC::read))).stream()
                            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
                    in.readList(PartProfile.CODEC::read)));

    static final Codec<Remarks> CODEC = new Codec<>(
            (out, remarks) -> out.writeOptional(remarks.isEmpty() ? null : remarks, SOME::write),
            in -> requireNonNullElse(in.readOptional(SOME::read), NONE));

    static Remarks empty() {
        return new Remarks(new TermCounts(), new HashMap<>(), new ArrayList<>());
    }

    boolean isEmpty() {
        return terms.documents() == 0 && leads.isEmpty() && profiles.isEmpty();
    }

    void add(Remarks more) {
        terms.add(more.terms);
        more.leads.forEach((name, found) ->
                leads.computeIfAbsent(name, _ -> new ArrayList<>()).addAll(found));
        profiles.addAll(more.profiles);
    }

    /** About the memory that they hold. */
    long bytes() {
        return isEmpty()
                ? 0
                : terms.bytes()
                        + leads.values().stream()
                                .flatMap(List::stream)
                                .mapToLong(Lead::bytes)
                                .sum()
                        + profiles.stream()
                                .mapToLong(profile -> profile.searches().length)
                                .sum();
    }
}
