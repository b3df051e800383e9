"""The sections on Weft's own tools."""

import json
import math
import re
import statistics
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from .bench import Bench, Vm
from .cases import ROOT, Case
from .page import MEAN, mean, number
from .samples import Failure, Job, Sample, Series
from .throughput import Tables

JCSTRESS_DEKKER = "BasicJMM_07_Consensus.PlainDekker"


def output_of(*command: str | Path, statuses: tuple[int, ...] = (0,)) -> str:
    with tempfile.TemporaryDirectory() as folder:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode not in statuses:
        raise Failure(f"{' '.join(map(str, command))} ended with status {done.returncode}\n"
                      f"{done.stdout[-1000:]}{done.stderr[-1000:]}")
    return done.stdout


def rate_job(key: str, rate: Callable[[], float]) -> Job:
    return Job(key, lambda: Sample({"rate": rate()}))


def median_and_range(series: Series, scale: float = 1) -> list[str]:
    rates = [rate / scale for rate in series.all("rate")]
    return [number(statistics.median(rates)), f"{number(min(rates))} to {number(max(rates))}"]


def litmus_tests(bench: Bench, *arguments: str | Path) -> Any:
    # Dekker's test is meant to fail.
    return json.loads(output_of(bench.home / "bin/weft", "litmus", "--json", *arguments, statuses=(0, 1)))["tests"]


def hardware_rate(bench: Bench, *arguments: str | Path) -> float:
    race = litmus_tests(bench, "--mode", "hardware", "--time", "1", *arguments)[0]["hardware"]
    return float(race["samples"] / race["seconds"])


def litmus(bench: Bench) -> Tables:
    def search() -> Sample:
        models = [test["model"] for test in litmus_tests(bench, "--mode", "model", "--tests", bench.only or ".")]
        millis = [model["seconds"] * 1e3 for model in models]
        return Sample({"tests": len(models), "complete": sum(model["complete"] for model in models),
                       "median": statistics.median(millis), "longest": max(millis)})

    dekker = rate_job("litmus Dekker", lambda: hardware_rate(bench, ROOT / "tests/litmus/cases/Dekker.java"))
    [rates] = bench.journal.collect([dekker], bench.rounds(5))
    [searches] = bench.journal.collect([Job(f"litmus catalogue {bench.only}", search)], 1)
    found = searches[0].values
    return {"litmus": [
        ["Measure", "Figure"],
        ["Million samples of Dekker's test a second", "{}, in a range of {}".format(*median_and_range(rates, 1e6))],
        ["Searches of the catalogue that are complete", f"{found['complete']:.0f} of {found['tests']:.0f}"],
        ["One search, ms", f"{number(found['median'])} at the median, {number(found['longest'])} at most"]]}


def jcstress(bench: Bench) -> Tables:
    class_path = [str(Path(entry).absolute()) for entry in (bench.jcstress or "").split(":")]

    def stock_rate(home: Path) -> float:
        second = [f"-Djcstress.timeBudget.{bound}TimeMs=1000" for bound in ("min", "max")]
        log = output_of(home / "bin/java", *second, "-cp", ":".join(class_path), "org.openjdk.jcstress.Main",
                        "-tb", "1s", "-sc", "false", "-fsm", "0", "-c", "2", "-t", JCSTRESS_DEKKER,
                        "-jvmArgs", "-XX:-TieredCompilation")
        counts = re.findall(r"^ +[01], [01] +([\d,]+) ", log.partition("RUN RESULTS")[2], re.M)
        forks = log.count("Fork: #")
        if not counts or not forks:
            raise Failure(f"jcstress reported no samples:\n{log[-2000:]}")
        return sum(int(count.replace(",", "")) for count in counts) / forks

    jobs = [rate_job("`weft litmus`", lambda: hardware_rate(bench, "--tests", JCSTRESS_DEKKER, class_path[0])),
            rate_job("jcstress on Weft", lambda: stock_rate(bench.home)),
            rate_job("jcstress on HotSpot", lambda: stock_rate(bench.peer))]
    found = bench.journal.collect(jobs, bench.rounds(3))
    return {"jcstress": [["Harness", "Million samples a second", "Range"],
                         *([job.key, *median_and_range(series, 1e6)] for job, series in zip(jobs, found))]}


def explore(bench: Bench) -> Tables:
    def job(case: Case) -> Job:
        def rate() -> float:
            report = output_of(bench.home / "bin/weft", "explore", "--time", "3s", "--", "-ea", "-cp",
                               ":".join([str(case.classes), *case.jars]), case.name)
            found = re.search(r"No failure in (\d+) runs.* in ([\d.]+) s", report)
            if not found:
                raise Failure(f"weft explore gave no rate for {case.name}:\n{report}")
            return int(found[1]) / float(found[2])

        return rate_job(f"explore {case.name} ({case.classes.name})", rate)

    cases = [*bench.cases("../../tests/explore/cases", "Fixed*"), *bench.cases("tools")]
    found = bench.journal.collect([job(case) for case in cases], 1)
    return {"explore": [["Program", "Runs a second"],
                        *([case.name, number(series.median("rate"))] for case, series in zip(cases, found))]}


def recording(bench: Bench) -> Tables:
    def paired(job: Job) -> Job:
        """It shares no samples with other sections, and its output may have a report added."""
        return Job(f"recording {job.key}", lambda: replace(job.take(), output=""))

    table = [["Measure", "Alone, ms", "Added by `weft pauses`", "Standard error"]]
    for case in bench.cases("allocation", "ShortLivedTrees"):
        jobs = [paired(bench.job(case, Vm(True, launcher=name))) for name in ("java", "weft pauses --noise 0 --")]
        alone, recorded = bench.journal.collect(jobs, max(2, bench.rounds(10)))
        for label, name in ("The timed part", "time"), ("The whole process", "wall"), ("Processor time", "cpu"):
            costs = [100 * (slow / quick - 1) for quick, slow in zip(alone.all(name), recorded.all(name))]
            table.append([label, number(alone.median(name)), f"{statistics.mean(costs):+.1f}%",
                          f"{statistics.stdev(costs) / math.sqrt(len(costs)):.1f}%"])
    return {"recording": table}


def races(bench: Bench) -> Tables:
    table = [["Case", "Without, ms", "With, ms", "Times as long", "Times the processor time", "Times the memory"]]
    costs = []
    for case in [*bench.cases("parallel"), *bench.cases("apps")]:
        plain, detecting = bench.compare(case, [Vm(True), Vm(True, "-XX:+DetectRaces")])
        costs.append([detecting.median(name) / plain.median(name) for name in (plain.main, "cpu", "rss")])
        table.append([case.name, number(plain.median(plain.main)), number(detecting.median(plain.main)),
                      *(f"{cost:.2f}" for cost in costs[-1])])
    return {"races": [*table, [MEAN, "", "", *map(mean, zip(*costs))]]}
