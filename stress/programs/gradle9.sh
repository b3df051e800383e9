#!/usr/bin/env bash
# Gradle 9 builds and tests a project from a Kotlin script, in its daemon, and again after a change.
# packages: junit4
# conda-forge: gradle
mkdir -p src/{main,test}/java
echo 'rootProject.name = "shop"' >settings.gradle.kts
cat >build.gradle.kts <<'END'
plugins { application }
application { mainClass = "Main" }
dependencies { testImplementation(files("/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar")) }
END
cat >src/main/java/Main.java <<'END'
public class Main {
    static int answer() { return 6 * 7; }
    void main() { IO.println(answer()); }
}
END
cat >src/test/java/MainTest.java <<'END'
public class MainTest {
    @org.junit.Test public void answers() { org.junit.Assert.assertEquals(42, Main.answer()); }
}
END
gradle=$CONDA_PREFIX/bin/gradle
trap '"$gradle" --stop >&2' EXIT
"$gradle" --offline --quiet build run
sed -i 's/6/8/' src/main/java/Main.java
"$gradle" --offline --quiet --continue test run || echo "status $?"
grep -o 'expected:[^"]*"' build/test-results/test/*.xml
