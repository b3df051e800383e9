"""stress/measure: its statistics and its journal, and a short run that rewrites a copy of the page."""

import itertools
import os
import random
import re
import shutil
import statistics
import subprocess
import tempfile
import unittest
from pathlib import Path

from measuring import page
from measuring.cases import ROOT, Run
from measuring.latency import read_log
from measuring.samples import TOLERANCE, Failure, Job, Journal, Sample, is_settled


class Parts(unittest.TestCase):
    def test_a_settled_median_is_one_that_no_further_runs_can_move(self) -> None:
        choices = random.Random(1)
        verdicts = set()
        for _ in range(2000):
            rounds = choices.randint(1, 9)
            values = [choices.uniform(1, 1.15) for _ in range(choices.randint(1, rounds))]
            low, high = (statistics.median(values + [extreme] * (rounds - len(values))) for extreme in (1e-9, 1e9))
            if rounds % 2 == 1 or is_settled(values, rounds):
                self.assertEqual(is_settled(values, rounds), high <= low * TOLERANCE, (values, rounds))
            verdicts.add(is_settled(values, rounds))
        self.assertEqual(verdicts, {False, True})

    def test_jobs_take_turns_and_resume_only_their_own_build(self) -> None:
        ticks = itertools.count()
        jobs = [Job(key, lambda: Sample({"tick": next(ticks)})) for key in "ab"]
        with tempfile.TemporaryDirectory() as folder:
            def collect(build: str, resume: bool, rounds: int) -> list[list[float]]:
                journal = Journal(Path(folder, "journal"), build, resume)
                return [series.all("tick") for series in journal.collect(jobs, rounds)]

            self.assertEqual(collect("old", False, 2), [[0, 2], [1, 3]])
            self.assertEqual(collect("old", True, 3), [[0, 2, 4], [1, 3, 5]])
            self.assertEqual(collect("new", True, 1), [[6], [7]])
            self.assertEqual(collect("old", False, 1), [[8], [9]])
            self.assertEqual(collect("old", True, 2), [[8, 10], [9, 11]])
            with self.assertRaisesRegex(Failure, "(?s)wrong.*right"):
                Journal(Path(folder, "journal"), "", False).collect(
                    [Job("c", lambda: Sample({}, output="right")), Job("d", lambda: Sample({}, output="wrong"))], 1)

    def test_a_log_counts_from_the_end_of_the_warm_up(self) -> None:
        stop = 'Safepoint "X", Time since last: 1 ns, Reaching safepoint: {} ns, At safepoint: {} ns'.format
        log = (f"[90ns] {stop(0, 9_000_000)}\n[95ns] GC(1) Pause Full\n[110ns] {stop(500_000, 1_000_000)}\n"
               "[120ns] Allocation Stall (main) 2.1ms\n[130ns] GC(2) Allocation Assists: 12, working 1.2ms\n")
        self.assertEqual(read_log(Run(0, b"", "measured from 100\n", {}, log=log)),
                         {"safepoints": 1, "pause p99": 1.5, "pause max": 1.5, "full": 0, "stalls": 1, "assists": 12})

    def test_the_readme_repeats_the_page(self) -> None:
        self.assertEqual(page.read_table(page.README, "headlines"), page.headlines())


class Command(unittest.TestCase):
    def test_it_rewrites_its_tables_and_nothing_else(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            root = Path(folder)
            for part in "stress/measuring", "stress/benchmarks/startup":
                shutil.copytree(ROOT / part, root / part)
            (root / "docs").mkdir()
            for part in "stress/measure", "docs/performance.md", "README.md":
                shutil.copy(ROOT / part, root / part)
            (root / "stress/benchmarks/apps").mkdir()
            (root / "stress/benchmarks/apps/Differs.java").write_text(
                'class Differs { void main() { IO.println(System.getProperty("java.vm.name")); } }')
            done = subprocess.run([root / "stress/measure", "apps", "startup", "--rounds", "1", "--write", "--home",
                                   os.environ["WEFT_HOME"]], capture_output=True, text=True)
            self.assertEqual(done.returncode, 1, done.stderr)
            self.assertRegex(done.stderr, "(?s)apps FAILED.*but another run printed\nWeft.*No figures for: apps\n$")

            written = root / "docs/performance.md"
            table = page.read_table(written, "startup")
            self.assertIn(page.to_markdown(table), done.stdout)
            for _name, ours, theirs, ratio, *_memory in table[1:-1]:
                self.assertAlmostEqual(float(theirs.replace(",", "")) / float(ours.replace(",", "")) / float(ratio), 1,
                                       delta=0.1)
            titles, figures = page.read_table(root / "README.md", "headlines")
            self.assertEqual(figures[titles.index("Start-up")], page.number(float(table[-1][3].strip("*"))) + "x")
            self.assertIn(["`startup`", str(4 * len(table[1:-1]))],
                          [row[:2] for row in page.read_table(written, "sections")])

            def the_rest(path: Path) -> str:
                return re.sub(r"(?<=: startup -->\n\n)(\|.*\n)+|(?<=: startup-z -->\n\n)(\|.*\n)+|\| `startup`.*", "",
                              path.read_text(encoding="utf-8"))

            self.assertEqual(the_rest(written), the_rest(page.PAGE))


if __name__ == "__main__":
    unittest.main()
