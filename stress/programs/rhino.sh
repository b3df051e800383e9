#!/usr/bin/env bash
# Rhino runs JavaScript in its interpreter, and compiled to JVM classes.
# packages: rhino
cat >work.js <<'END'
var counts = {};
readFile('/usr/share/common-licenses/GPL-3')
  .replace(/\w+/g, function (word) { counts[word] = (counts[word] | 0) + 1; });
print(JSON.stringify(Object.keys(counts).sort().map(function (word) { return [word, counts[word]]; })));
function inside(x, y) {
  for (var a = 0, b = 0, step = 0; step < 100 && a * a + b * b < 4; step++) {
    var next = a * a - b * b + x;
    b = 2 * a * b + y;
    a = next;
  }
  return step;
}
var total = 0;
for (var x = -2; x < 1; x += 0.008) for (var y = -1; y < 1; y += 0.008) total += inside(x, y);
print(total);
for (var n = 0; n < 1000; n++) total += new Function('x', 'return x * ' + n)(n);
print(total);
END
# Debian's `rhino` ignores JAVA_HOME.
for level in -1 9; do java -jar /usr/share/java/js.jar -opt $level work.js; done
