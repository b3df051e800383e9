#!/usr/bin/env bash
# The Scala compiler builds a program with futures and parallel collections, which then runs.
# packages: scala
cat >Queens.scala <<'END'
import scala.concurrent._, duration._, ExecutionContext.Implicits.global
object Queens extends App {
  def place(n: Int, rows: List[Int]): Int = if (rows.size == n) 1 else (0 until n).filter { column =>
    rows.zipWithIndex.forall { case (other, distance) => other != column && (other - column).abs != distance + 1 }
  }.map(column => place(n, column :: rows)).sum
  println((0 until 11).par.map(column => place(11, List(column))).sum)
  println(Await.result(Future.traverse((1 to 300).toList)(n => Future((BigInt(1) to n).product)), 10.minutes).sum)
}
END
scalac Queens.scala
sha256sum ./*.class
scala -nc Queens
