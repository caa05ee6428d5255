import java.util.Map;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;
import org.elasticsearch.spark.rdd.api.java.JavaEsSpark;

/**
 * Writes rows, reads them back shard by shard and through a query, and prints what it finds. It uses RDDs, since the
 * connector's data frames need Spark 3, which does not run on this Java.
 */
public class Main {
    private static final String ROWS = "spark-rows";

    public static void main(String[] arguments) {
        SparkConf settings = new SparkConf()
                .setAppName(ROWS)
                .setMaster("local[2]")
                .set("spark.ui.enabled", "false")
                .set("spark.driver.host", "127.0.0.1")
                .set("spark.log.level", "WARN")
                .set("es.nodes", arguments[0])
                .set("es.net.http.auth.user", "admin")
                .set("es.net.http.auth.pass", System.getenv("PASSWORD"))
                .set("es.mapping.id", "id");
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            var ids = spark.parallelize(IntStream.range(0, 1000).boxed().toList());
            JavaEsSpark.saveToEs(ids.map(id -> Map.of("id", id, "digit", id % 10)), ROWS);

            var all = JavaEsSpark.esRDD(spark, ROWS);
            var threes = JavaEsSpark.esRDD(spark, ROWS, "?q=digit:3").values();
            System.out.println("partitions " + all.getNumPartitions());
            System.out.println("rows " + all.count());
            System.out.println("sum " + threes.map(row -> (Long) row.get("id")).reduce(Long::sum));
        }
    }
}
