#!/usr/bin/env bash
# JRuby runs fibers, threads and Ruby's own library, also with invokedynamic at every call.
# packages: jruby
cat >work.rb <<'END'
require 'digest'
require 'json'
require 'prime'
Tree = Struct.new(:left, :right)
def grow(depth) depth.zero? ? Tree.new : Tree.new(grow(depth - 1), grow(depth - 1)) end
def weigh(tree) tree.left ? 1 + weigh(tree.left) + weigh(tree.right) : 1 end
p (1..4).map { Thread.new { (1..20).sum { weigh(grow(13)) } } }.map(&:value)
words = File.read('/usr/share/common-licenses/GPL-3').scan(/\w+/).group_by(&:downcase).transform_values(&:size)
puts Digest::SHA256.hexdigest(JSON.generate(JSON.parse(JSON.pretty_generate(words))))
numbers = Fiber.new { a, b = 0, 1; loop { Fiber.yield a; a, b = b, a + b } }
p Array.new(2000) { numbers.resume }.last, Prime.each(300_000).sum
END
jruby work.rb
jruby -Xcompile.invokedynamic=true work.rb
