"""What a section measures with: the two VMs, and the cases of stress/benchmarks."""

import re
import shlex
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from .cases import ROOT, Case, Run
from .samples import Failure, Job, Journal, Sample, Series, is_settled

ZGC = "-XX:+UseZGC"
FOUND_RACES = 66


@dataclass(frozen=True)
class Vm:
    is_weft: bool
    flags: str = ""
    launcher: str = "java"


def both(flags: str = "") -> list[Vm]:
    return [Vm(True, flags), Vm(False, flags)]


def no_more_values(_: Run) -> dict[str, float]:
    return {}


@dataclass
class Bench:
    home: Path
    peer: Path
    journal: Journal
    only: str = ""  # A regular expression of the cases' names.
    forced_rounds: int | None = None
    jcstress: str | None = None

    def rounds(self, usual: int) -> int:
        return self.forced_rounds or usual

    def cases(self, folder: str, pattern: str = "*") -> list[Case]:
        sources = sorted((ROOT / "stress/benchmarks" / folder).glob(f"{pattern}.java"))
        return [Case(source, self.peer) for source in sources if re.search(self.only, source.stem)]

    def job(self, case: Case, vm: Vm, more_values: Callable[[Run], dict[str, float]] = no_more_values) -> Job:
        key = f"{case.name} ({case.classes.name}) on {'Weft' if vm.is_weft else 'HotSpot'}: {vm.launcher} {vm.flags}"

        def take() -> Sample:
            run = case.run(self.home if vm.is_weft else self.peer, shlex.split(vm.flags), None, vm.launcher)
            if run.status != 0 and not (run.status == FOUND_RACES and "+DetectRaces" in vm.flags):
                raise Failure(f"{key} ended with status {run.status}\n{run.stderr[-2000:]}")
            values = {name: value for name, (value, _) in run.metrics.items()}
            return Sample({**values, "wall": run.wall_ms, "cpu": run.cpu_ms, **more_values(run)},
                          {name: unit for name, (_, unit) in run.metrics.items() if name != "rss"},
                          run.stdout.decode(errors="replace"))

        return Job(key, take)

    def compare(self, case: Case, vms: list[Vm], rounds: int = 3, counted: str = ".*", floor: float = 0,
                more_values: Callable[[Run], dict[str, float]] = no_more_values) -> list[Series]:
        """Runs the case on each VM until the medians of the `counted` metrics are settled, at most `rounds` times."""
        rounds = self.rounds(rounds)

        def is_enough(series: Series) -> bool:
            return all(is_settled([max(value, floor) for value in series.all(name)], rounds)
                       for name in series.units if re.fullmatch(counted, name))

        return self.journal.collect([self.job(case, vm, more_values) for vm in vms], rounds, is_enough)
