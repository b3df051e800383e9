#!/usr/bin/env bash
# Spark SQL joins, groups and ranks five million rows on two threads, with generated code and compressed shuffles.
# conda-forge: pyspark
cat >Report.java <<'END'
void main() {
    var spark = org.apache.spark.sql.SparkSession.builder().getOrCreate();
    spark.sql("""
        with sales as (select id * id % 100003 as item, cast(id % 977 as decimal(9, 2)) / 7 as price
                       from range(5000000)),
             items as (select id as item, substr(md5(string(id)), 1, 2) as shelf from range(100003))
        select shelf, count(distinct item), sum(price), rank() over (order by sum(price), shelf)
        from sales join items using (item) group by shelf order by shelf""").show(256, false);
    spark.stop();
}
END
jars=$(find "$CONDA_PREFIX" -type d -path '*/pyspark/jars')
javac -proc:none -cp "$jars/*" Report.java
# This Hadoop cannot name the current user on JDK 25, and asks for that only to cache file systems.
SPARK_USER=shop SPARK_LOCAL_IP=127.0.0.1 java -Xmx1g --add-opens=java.base/{java.nio,sun.nio.ch}=ALL-UNNAMED \
  -Dspark.{master='local[2]',ui.enabled=false,sql.shuffle.partitions=8,sql.autoBroadcastJoinThreshold=-1} \
  -Dspark.hadoop.fs.file.impl.disable.cache=true -cp ".:$jars/*" Report
