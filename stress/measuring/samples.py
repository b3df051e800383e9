"""Repeats measurements in turn, and saves each as it is taken."""

import json
import os
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

from .cases import children_cpu_seconds

TOLERANCE = 1.05  # A median that further rounds cannot move by more than this is settled.


class Failure(Exception):
    """A section has no sound figures."""


@dataclass
class Sample:
    values: dict[str, float]
    units: dict[str, str] = field(default_factory=dict)  # Of the values that the case itself reports, or its time.
    output: str = ""
    seconds: float = 0
    others_seconds: float = 0  # Processor time that the rest of the machine used meanwhile.


class Series(list[Sample]):
    def all(self, name: str) -> list[float]:
        return [sample.values[name] for sample in self]

    def median(self, name: str) -> float:
        return statistics.median(self.all(name))

    @property
    def units(self) -> dict[str, str]:
        return self[0].units

    @property
    def main(self) -> str:
        return next(iter(self.units))


@dataclass
class Job:
    key: str  # Jobs with one key share their samples.
    take: Callable[[], Sample]


def is_settled(values: Sequence[float], rounds: int) -> bool:
    """Whether the median of `rounds` values is known within the tolerance, whatever the missing ones are."""
    missing, ordered = rounds - len(values), sorted(values)
    lowest, highest = (rounds - 1) // 2 - missing, rounds // 2
    return lowest >= 0 and highest < len(ordered) and ordered[highest] <= ordered[lowest] * TOLERANCE


def machine_busy_seconds() -> float:
    user, nice, system, _idle, _waiting, irq, soft_irq, stolen = map(int, Path("/proc/stat").read_text().split()[1:9])
    return (user + nice + system + irq + soft_irq + stolen) / os.sysconf("SC_CLK_TCK")


def others_seconds() -> float:
    return machine_busy_seconds() - children_cpu_seconds() - time.process_time()


class Journal:
    """The samples of one build, a line of JSON each. A later line for a key and a round replaces an earlier one."""

    def __init__(self, path: Path, build: str, resume: bool) -> None:
        self.path, self.build = path, build
        self.series: dict[str, Series] = {}
        self.used: dict[str, Series] = {}
        for line in path.read_text().splitlines() if resume and path.exists() else []:
            entry = json.loads(line)
            if entry["build"] == build:
                self.series.setdefault(entry["key"], Series())[entry["round"]:] = [Sample(**entry["sample"])]

    def collect(self, jobs: Sequence[Job], rounds: int,
                is_enough: Callable[[Series], bool] = lambda _: False) -> list[Series]:
        """The jobs take turns, so that a slow spell of the machine falls on all of them. Their outputs must agree."""
        found = [self.series.setdefault(job.key, Series()) for job in jobs]
        for turn in range(rounds):
            for job, series in zip(jobs, found):
                self.used[job.key] = series
                if len(series) <= turn and not (series and is_enough(series)):
                    self.add(job, series, next((other[0].output for other in found if other), None))
        return found

    def add(self, job: Job, series: Series, expected: str | None) -> None:
        others_before, start = others_seconds(), time.perf_counter()
        sample = job.take()
        sample.seconds, sample.others_seconds = time.perf_counter() - start, others_seconds() - others_before
        if expected not in (None, sample.output):
            raise Failure(f"{job.key} printed\n{sample.output[:1000]}\nbut another run printed\n{expected}")
        entry = {"build": self.build, "key": job.key, "round": len(series), "sample": asdict(sample)}
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(json.dumps(entry) + "\n")
        series.append(sample)

    def take_used(self) -> list[Sample]:
        """The samples that have been asked for since the last call."""
        used, self.used = self.used, {}
        return [sample for series in used.values() for sample in series]
