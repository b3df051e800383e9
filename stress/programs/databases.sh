#!/usr/bin/env bash
# Derby and HSQLDB each take transactions from four threads, on disk, and answer a join after a restart.
# packages: libderby-java libhsqldb-java
cat >Orders.java <<'END'
import module java.sql;

public class Orders {
    public static void main(String[] args) throws Exception {
        try (Connection connection = DriverManager.getConnection(args[0]); var sql = connection.createStatement()) {
            if (args[1].equals("fill")) {
                sql.execute("create table orders (id int primary key, shop int, price int, note varchar(40))");
                sql.execute("create index by_shop on orders (shop)");
                try (var pool = java.util.concurrent.Executors.newFixedThreadPool(4)) {
                    for (int i = 0; i < 4; i++) {
                        int first = i * 10_000;
                        pool.submit(() -> insert(args[0], first));
                    }
                }
                return;
            }
            ResultSet rows = sql.executeQuery("select a.shop, count(*), sum(b.price), max(b.note) from orders a "
                    + "join orders b on b.id = a.price group by a.shop order by a.shop");
            while (rows.next())
                System.out.println(rows.getInt(1) + " " + rows.getInt(2) + " " + rows.getInt(3) + rows.getString(4));
        }
    }

    static Void insert(String url, int first) throws SQLException {
        try (Connection connection = DriverManager.getConnection(url);
             var insert = connection.prepareStatement("insert into orders values (?, ?, ?, ?)")) {
            connection.setAutoCommit(false);
            for (int id = first; id < first + 10_000; id++) {
                insert.setInt(1, id);
                insert.setInt(2, id * 31 % 101);
                insert.setInt(3, id * 7 % 5000);
                insert.setString(4, " order " + id);
                insert.execute();
                if (id % 700 == 699) connection.rollback();
                else if (id % 100 == 99) connection.commit();
            }
        }
        return null;
    }
}
END
javac Orders.java
for url in 'jdbc:derby:derby;create=true' 'jdbc:hsqldb:file:hsqldb;hsqldb.write_delay=false;hsqldb.lock_file=false'; do
  for step in fill read; do java -cp .:/usr/share/java/derby.jar:/usr/share/java/hsqldb.jar Orders "$url" $step; done
done
