package io.cleave.node.coordination.catalog;

import io.cleave.engine.schema.mapping.Mapping;
import io.cleave.engine.schema.mapping.SearchOnlyAnalyzers;
import io.cleave.engine.search.query.QueryContext;
import io.cleave.engine.support.json.Errors;
import io.cleave.model.definition.AliasOptions;
import io.cleave.model.error.CleaveException;
import io.cleave.model.error.ErrorCode;
import io.cleave.model.topology.Topology;
import io.cleave.node.coordination.catalog.Template.Kind;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a change to templates after which a collection that they match could not be created. A template that is already
 * stored and faulty stands in the way of no change but its own.
 */
public final class TemplateChecks {
    private TemplateChecks() {}

    public static void checkPut(Topology topology, Template template) {
        switch (template.kind()) {
            case INDEX_TEMPLATE -> check(template.composed(topology), template.makesStreams());
            case COMPONENT_TEMPLATE -> checkComponent(topology, template);
            case TEMPLATE -> checkLegacy(topology, template);
        }
    }

    /** Another legacy template may need an analyser that one of these defines. */
    public static void checkLegacyRemoval(Topology topology, List<Template> removed) {
        List<Template> before = Kind.TEMPLATE.in(topology);
        checkOverlaps(
                removed,
                before,
                before.stream().filter(kept -> !removed.contains(kept)).toList());
    }

    private static void checkLegacy(Topology topology, Template template) {
        List<Template> before = Kind.TEMPLATE.in(topology);
        Map<Boolean, List<Template>> byReplaced = before.stream()
                .collect(Collectors.partitioningBy(old -> old.name().equals(template.name())));
        List<Template> after = Stream.concat(byReplaced.getOrDefault(false, List.of()).stream(), Stream.of(template))
                .sorted(Comparator.comparing(Template::name))
                .toList();
        if (faultOf(() -> check(template.blueprint(), false)) != null) {
            // It may lean on what another template, for the same names, defines.
            for (String pattern : template.patterns()) {
                Blueprint settled = Template.overlaid(after, pattern.replace('*', '#'));
                check(settled.overlaidBy(template.blueprint()), false);
            }
        }
        checkOverlaps(
                Stream.concat(byReplaced.getOrDefault(true, List.of()).stream(), Stream.of(template))
                        .toList(),
                before,
                after);
    }

    private static void checkOverlaps(List<Template> changed, List<Template> before, List<Template> after) {
        for (Template other : after) {
            changed.stream()
                    .flatMap(template -> template.namesSharedWith(other).stream())
                    .distinct()
                    .forEach(name -> refuseIfBroken(
                            other,
                            () -> check(Template.overlaid(before, name), false),
                            () -> check(Template.overlaid(after, name), false)));
        }
    }

    private static void checkComponent(Topology topology, Template component) {
        CleaveException fault = faultOf(() -> checkPart(component.blueprint()));
        if (fault != null
                && settingsOfOthers(topology, component)
                        .allMatch(lent -> faultOf(() -> checkPart(lent.overlaidBy(component.blueprint()))) != null)) {
            throw fault;
        }

        for (Template user : Stream.concat(Kind.INDEX_TEMPLATE.in(topology).stream(), BuiltInTemplates.all().stream())
                .toList()) {
            if (user.components().contains(component.name())) {
                refuseIfBroken(
                        user,
                        () -> check(user.composed(topology), user.makesStreams()),
                        () -> check(
                                user.composed(name -> name.equals(component.name())
                                        ? component
                                        : Kind.COMPONENT_TEMPLATE.named(topology, name)),
                                user.makesStreams()));
            }
        }
    }

    /** What a component may lean on for its analysers: the settings of any one other template, or of them all. */
    private static Stream<Blueprint> settingsOfOthers(Topology topology, Template component) {
        List<Blueprint> each = Stream.of(Kind.COMPONENT_TEMPLATE, Kind.INDEX_TEMPLATE)
                .flatMap(kind -> kind.in(topology).stream())
                .filter(other ->
                        other.kind() != component.kind() || !other.name().equals(component.name()))
                .map(other -> new Blueprint(other.blueprint().settings(), Map.of(), Map.of()))
                .toList();
        return Stream.concat(each.stream(), each.stream().reduce(Blueprint::overlaidBy).stream());
    }

    private static void refuseIfBroken(Template template, Runnable checkBefore, Runnable checkAfter) {
        CleaveException fault = faultOf(checkAfter);
        if (fault != null && faultOf(checkBefore) == null) {
            throw new CleaveException(
                    ErrorCode.ILLEGAL_ARGUMENT,
                    "after this change, the collections of the %s [%s] could not be created: %s"
                            .formatted(template.kind().label(), template.name(), fault.reason()),
                    fault);
        }
    }

    private static void check(Blueprint whole, boolean makesStreams) {
        Mapping mapping = checkPart(whole);
        if (makesStreams && !mapping.isDate(DataStream.TIMESTAMP)) {
            throw Errors.illegalArgument("a data stream's [%s] must be a date".formatted(DataStream.TIMESTAMP));
        }
        whole.aliases().values().stream()
                .filter(AliasOptions::isFiltered)
                .map(AliasOptions::filter)
                .forEach(filter -> QueryContext.validate(mapping, filter));
    }

    /** Leaves out the filters of aliases, whose fields another part may map. */
    private static Mapping checkPart(Blueprint part) {
        part.aliases().keySet().forEach(alias -> Names.checkAlias(alias.replace("{index}", "index")));
        SearchOnlyAnalyzers.refuseNew(SearchOnlyAnalyzers.uses(part.settings(), part.mapping()), Set::of);
        return Mapping.of(part.settings(), part.mapping());
    }

    private static @Nullable CleaveException faultOf(Runnable check) {
        try {
            check.run();
            return null;
        } catch (CleaveException fault) {
            return fault;
        }
    }
}
