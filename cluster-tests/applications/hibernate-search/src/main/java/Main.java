import java.time.LocalDate;
import java.util.Map;
import org.hibernate.search.engine.backend.types.Aggregable;
import org.hibernate.search.engine.backend.types.Projectable;
import org.hibernate.search.engine.backend.types.Sortable;
import org.hibernate.search.engine.search.aggregation.AggregationKey;
import org.hibernate.search.engine.spatial.GeoPoint;
import org.hibernate.search.mapper.pojo.mapping.definition.annotation.*;
import org.hibernate.search.mapper.pojo.standalone.mapping.SearchMapping;
import org.hibernate.search.mapper.pojo.standalone.session.SearchSession;

/** Makes and checks its schema, indexes, searches and deletes, and prints what it finds. */
public class Main {
    @SearchEntity
    @Indexed(index = "hibernate-books")
    public record Book(
            @DocumentId Integer id,
            @FullTextField(projectable = Projectable.YES) String title,
            @KeywordField(aggregable = Aggregable.YES) String genre,
            @GenericField(sortable = Sortable.YES) LocalDate published,
            @GenericField GeoPoint setting) {}

    public static void main(String[] arguments) {
        try (var mapping = SearchMapping.builder(AnnotatedTypeSource.fromClasses(Book.class))
                .property("hibernate.search.backend.uris", arguments[0])
                .property("hibernate.search.backend.username", "admin")
                .property("hibernate.search.backend.password", System.getenv("PASSWORD"))
                .property("hibernate.search.schema_management.strategy", "drop-and-create-and-drop")
                .property("hibernate.search.indexing.plan.synchronization.strategy", "sync")
                .build()) {
            mapping.scope(Book.class).schemaManager().validate();
            try (SearchSession session = mapping.createSession()) {
                session.indexingPlan()
                        .add(new Book(
                                1, "The Desert Planet", "fiction", LocalDate.of(1965, 8, 1), GeoPoint.of(24, 13)));
                session.indexingPlan()
                        .add(new Book(2, "A Desert Garden", "guide", LocalDate.of(2001, 3, 1), GeoPoint.of(33, -112)));
                session.indexingPlan()
                        .add(new Book(3, "The Sea", "fiction", LocalDate.of(2005, 6, 1), GeoPoint.of(52, -6)));
            }
            try (SearchSession session = mapping.createSession()) {
                System.out.println("fuzzy "
                        + session.search(Book.class)
                                .select(f -> f.id())
                                .where(f -> f.match()
                                        .field("title")
                                        .matching("dessert")
                                        .fuzzy(1))
                                .sort(f -> f.field("published").desc())
                                .fetchHits(10));
                System.out.println("near "
                        + session.search(Book.class)
                                .select(f -> f.id())
                                .where(f ->
                                        f.spatial().within().field("setting").circle(53, -6, 200_000))
                                .fetchHits(10));
                System.out.println("marked "
                        + session.search(Book.class)
                                .select(f -> f.highlight("title"))
                                .where(f -> f.match().field("title").matching("sea"))
                                .fetchHits(10));
                AggregationKey<Map<String, Long>> genres = AggregationKey.of("genres");
                System.out.println("genres "
                        + session.search(Book.class)
                                .select(f -> f.id())
                                .where(f -> f.matchAll())
                                .aggregation(genres, f -> f.terms().field("genre", String.class))
                                .fetch(0)
                                .aggregation(genres));
                session.indexingPlan().purge(Book.class, 1, null);
            }
            try (SearchSession session = mapping.createSession();
                    var scroll = session.search(Book.class)
                            .select(f -> f.id())
                            .where(f -> f.matchAll())
                            .sort(f -> f.field("published"))
                            .scroll(5)) {
                System.out.println("left " + scroll.next().hits());
            }
            mapping.scope(Book.class).workspace().purge();
        }
    }
}
