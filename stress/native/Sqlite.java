// SQLite through its JDBC driver, whose native methods are synchronized, throw, and call functions written in Java.
// flags: -Xmx32m --enable-native-access=ALL-UNNAMED -Djava.library.path=/usr/lib/x86_64-linux-gnu/jni:/usr/lib/x86_64-linux-gnu
// jars: sqlite-jdbc.jar

import java.sql.*;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import org.sqlite.Function;

public class Sqlite {
    static String work(int seed) throws SQLException {
        try (Connection database = DriverManager.getConnection("jdbc:sqlite::memory:");
                Statement statement = database.createStatement()) {
            Function.create(database, "reversed", new Function() {
                @Override
                protected void xFunc() throws SQLException {
                    result(new StringBuilder(value_text(0)).reverse().toString());
                }
            });
            statement.execute("create table items(id integer primary key, name text, weight real, data blob)");
            database.setAutoCommit(false);
            try (PreparedStatement insert = database.prepareStatement("insert into items values(?, ?, ?, ?)")) {
                for (int i = 0; i < 20_000; i++) {
                    insert.setInt(1, i);
                    insert.setString(2, "né\u20ac\ud83d\ude00" + i * seed);
                    insert.setDouble(3, i / 8.0);
                    insert.setBytes(4, new byte[1 + i % 700]);
                    insert.execute();
                }
            }
            long sum = 0;
            try (ResultSet rows = statement.executeQuery("select reversed(name), weight, data from items order by 1")) {
                while (rows.next())
                    sum = sum * 31 + rows.getString(1).hashCode() + (long) rows.getDouble(2) + rows.getBytes(3).length;
            }
            try {
                statement.execute("insert into items(id) values(1)");
                return "no error";
            } catch (SQLException e) {
                return sum + " " + e.getMessage();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
            var results = IntStream.range(1, 4).mapToObj(seed -> threads.submit(() -> work(seed))).toList();
            for (Future<String> result : results) System.out.println(result.get());
        }
    }
}
