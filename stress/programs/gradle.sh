#!/usr/bin/env bash
# Gradle builds a project in its daemon, twice.
# packages: gradle
mkdir -p src/main/java
echo 'public class Main { public static void main(String[] a) { System.out.println(6 * 7); } }' >src/main/java/Main.java
cat >build.gradle <<'END'
apply plugin: 'application'
mainClassName = 'Main'
END
trap 'gradle --stop >&2' EXIT
gradle --offline -q run
sed -i 's/6/8/' src/main/java/Main.java
gradle --offline -q run installDist
