#!/usr/bin/env bash
# Ant compiles, packs and runs a project, and makes and unpacks an archive.
# packages: ant
mkdir src
echo 'void main() { IO.println(Stream.iterate(1L, n -> 3 * n).limit(30).toList()); }' >src/Main.java
cat >build.xml <<'END'
<project default="all"><target name="all">
  <mkdir dir="classes"/>
  <javac srcdir="src" destdir="classes" includeantruntime="false"/>
  <jar destfile="main.jar" basedir="classes"><manifest><attribute name="Main-Class" value="Main"/></manifest></jar>
  <parallel>
    <java jar="main.jar" fork="true" failonerror="true" output="printed" error="errors"/>
    <tar destfile="licences.tar.bz2" basedir="/usr/share/common-licenses" compression="bzip2"/>
  </parallel>
  <untar src="licences.tar.bz2" dest="licences" compression="bzip2"/>
</target></project>
END
# Debian's `ant` allows a security manager, which JDK 25 refuses.
java -cp /usr/share/java/ant.jar:/usr/share/java/ant-launcher.jar org.apache.tools.ant.Main >&2
cat printed
sha256sum classes/* licences/*
