#!/usr/bin/env bash
# The JDK's own tools build, document, inspect, sign, link and serve a module.
# packages: curl
mkdir -p src/shop
echo '/** Sells. */ module shop { requires java.logging; exports shop; }' >src/module-info.java
cat >src/shop/Main.java <<'END'
package shop;

/** The entrance. */
public class Main implements java.io.Serializable {
    /** @param args unused */
    public static void main(String[] args) { System.out.println(new Integer(42) + " " + Main.class.getModule()); }
}
END
javac -d classes src/module-info.java src/shop/Main.java
jar --create --file shop.jar --date 2020-01-01T00:00:00Z --main-class shop.Main -C classes .
sha256sum shop.jar
javap -c -p classes/shop/Main.class
javadoc -quiet -notimestamp -Xdoclint:none -d site src/module-info.java src/shop/Main.java
find site -name '*.html' | sort | xargs sha256sum
jdeps -verbose:package /usr/share/java/guava.jar | sha256sum
jdeprscan shop.jar
jnativescan --class-path shop.jar
serialver -classpath classes shop.Main
jimage list "$JAVA_HOME/lib/modules" | tail -n +2 | sha256sum
jmod create --class-path classes shop.jmod
jmod describe shop.jmod
keytool -genkeypair -keystore keys -storepass example -alias shop -keyalg RSA -dname CN=shop
jarsigner -keystore keys -storepass example -signedjar signed.jar shop.jar shop >&2
jarsigner -verify signed.jar | grep verified
jlink --module-path shop.jar --add-modules shop --output image
# The image is made of the JDK's files, and so holds HotSpot.
JAVA_TOOL_OPTIONS='' image/bin/java -m shop
port=$((20000 + RANDOM % 10000))
jwebserver -b 127.0.0.1 -p $port -d "$PWD/site" >&2 &
trap 'kill $!' EXIT
curl --silent --fail --noproxy '*' --retry 30 --retry-connrefused --retry-delay 1 \
  http://127.0.0.1:$port/index.html | sha256sum
