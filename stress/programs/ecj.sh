#!/usr/bin/env bash
# The Eclipse compiler builds java.util.concurrent.
# packages: ecj unzip
unzip -q "$REFERENCE_HOME/lib/src.zip" 'java.base/java/util/concurrent/*'
# It cannot read the class files of JDK 25, so it compiles against those of Debian's default Java.
ecj -17 --system /usr/lib/jvm/default-java -proc:none -proceedOnError -nowarn -d classes java.base 2>messages || true
grep -c ERROR messages
find classes -name '*.class' | sort | xargs sha256sum
