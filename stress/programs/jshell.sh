#!/usr/bin/env bash
# jshell evaluates snippets, redefines a method, reports an exception, and survives System.exit and /reset.
jshell - 2>&1 <<'END' | grep -Ev '^Picked up|[pP]references'
int twice(int n) { return 2 * n; }
int fourfold(int n) { return twice(twice(n)); }
record Point(int x, int y) {}
var points = List.of(new Point(1, fourfold(1)), new Point(2, fourfold(2)), new Point(3, fourfold(3)));
int count = twice(5);
IntSupplier later = () -> fourfold(10);
System.out.println(later.getAsInt());
long sum(int n) { return IntStream.range(0, n).map(i -> i).sum(); }
long sum(int n) { return n < 0 ? 1 / (n + 1) : IntStream.range(0, n).map(i -> twice(i)).sum() + sum(n - 5); }
class Box { int size() { return twice(4); } }
Box box = new Box();
System.out.println(points);
System.out.println(1 / (points.size() - 3));
int twice(int n) { return 3 * n; }
System.out.println(fourfold(1) + " " + points + count);
int count = points.isEmpty() ? 0 : fourfold(count);
System.out.println(count + " " + later.getAsInt() + " " + box.size() + " " + sum(10));
sum(4);
int missing() { return notYet() + 1; }
missing();
int notYet() { return 41; }
System.out.println(missing());
int count = 1 / (count - count);
System.exit(3);
System.out.println("after exit");
/reset
System.out.println("after reset");
END
