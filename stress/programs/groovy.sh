#!/usr/bin/env bash
# Groovy compiles and runs a script with closures, builders and changes to metaclasses.
# packages: groovy
cat >work.groovy <<'END'
def words = new File('/usr/share/common-licenses/GPL-3').text.toLowerCase().findAll(/\w+/)
println groovy.json.JsonOutput.toJson(words.countBy { it }.sort { -it.value }.take(30))
Integer.metaClass.collatz = { ->
  def n = delegate as long, steps = 0
  while (n > 1) { n = n % 2 ? 3 * n + 1 : n >> 1; steps++ }
  steps
}
println((1..30000).max { it.collatz() })
println((1..100).collect { new GroovyShell().evaluate("(1..$it).sum { n -> n * n }") })
END
groovy work.groovy
