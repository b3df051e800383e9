#!/usr/bin/env bash
# Maven builds and tests a project of two modules offline, in parallel, with forked test VMs. Then a test is broken.
# packages: maven libmaven-compiler-plugin-java libmaven-resources-plugin-java libmaven-jar-plugin-java
# packages: libsurefire-java junit4
cp -rs /usr/share/maven-repo repository
plugin() {
  local versions=(repository/org/apache/maven/plugins/maven-"$1"-plugin/*)
  echo "<plugin><artifactId>maven-$1-plugin</artifactId>"
  echo "<version>$(printf '%s\n' "${versions[@]##*/}" | sort -V | tail -1)</version></plugin>"
}
dependency() { echo "<dependency><groupId>$1</groupId><artifactId>$2</artifactId><version>$3</version></dependency>"; }
module() {
  mkdir -p "$1"/src/{main,test}/java
  echo "<project><modelVersion>4.0.0</modelVersion><artifactId>$1</artifactId><dependencies>$2</dependencies>
    <parent><groupId>shop</groupId><artifactId>all</artifactId><version>1</version></parent></project>" >"$1/pom.xml"
}
cat >pom.xml <<END
<project><modelVersion>4.0.0</modelVersion><groupId>shop</groupId><artifactId>all</artifactId><version>1</version>
  <packaging>pom</packaging><modules><module>stock</module><module>till</module></modules>
  <properties><maven.compiler.source>25</maven.compiler.source>
    <maven.compiler.target>25</maven.compiler.target></properties>
  <dependencies>$(dependency junit junit 4.x)</dependencies>
  <build><plugins>$(plugin resources) $(plugin compiler) $(plugin surefire) $(plugin jar)</plugins></build>
</project>
END
module stock ''
module till "$(dependency shop stock 1)"
cat >stock/src/main/java/Stock.java <<'END'
public class Stock {
    private int left = 100_000;
    public synchronized boolean take() { return left > 0 && left-- > 0; }
}
END
cat >stock/src/test/java/StockTest.java <<'END'
public class StockTest {
    @org.junit.Test public void beginsFull() { org.junit.Assert.assertTrue(new Stock().take()); }
}
END
cat >till/src/main/java/Till.java <<'END'
public record Till(Stock stock) {
    public long sell(int orders) {
        return java.util.stream.IntStream.range(0, orders).parallel().filter(_ -> stock.take()).count();
    }
}
END
cat >till/src/test/java/TillTest.java <<'END'
import static org.junit.Assert.*;

public class TillTest {
    @org.junit.Test public void sellsEachOnce() { assertEquals(100_000, new Till(new Stock()).sell(300_000)); }
    @org.junit.Test public void needsStock() { assertThrows(NullPointerException.class, () -> new Till(null).sell(1)); }
}
END
build() {
  mvn --offline --batch-mode -T 2 -Dmaven.repo.local=repository package >log || echo "status $?"
  cat log >&2
  grep -E 'Tests run.*[0-9]$|BUILD|ERROR.*expected' log
}
build
sha256sum ./*/target/classes/*.class
sed -i s/100_000/99_999/ stock/src/main/java/Stock.java
build
