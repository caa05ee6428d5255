import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Writes a data frame, reads it back shard by shard with a filter pushed down, and prints what it finds. */
public class Main {
    public static void main(String[] arguments) {
        Map<String, String> cluster = Map.of(
                "es.nodes",
                arguments[0],
                "es.net.http.auth.user",
                "admin",
                "es.net.http.auth.pass",
                System.getenv("PASSWORD"),
                "es.mapping.id",
                "id");
        SparkSession spark = SparkSession.builder()
                .master("local[2]")
                .config("spark.ui.enabled", false)
                .config("spark.driver.host", "127.0.0.1")
                .config("spark.log.level", "WARN")
                .getOrCreate();
        spark.range(1000)
                .selectExpr("id", "id % 10 AS digit")
                .write()
                .format("es")
                .options(cluster)
                .mode("append")
                .save("spark-rows");

        Dataset<Row> rows = spark.read().format("es").options(cluster).load("spark-rows");
        System.out.println("partitions " + rows.javaRDD().getNumPartitions());
        System.out.println("rows " + rows.count());
        System.out.println(
                "sum " + rows.filter("digit = 3").groupBy().sum("id").first().getLong(0));
        spark.stop();
    }
}
