"""The sections on request latency, and on the pauses that the VMs log meanwhile."""

import math
import re

from .bench import ZGC, Bench, Vm, both
from .cases import LOG, Run
from .page import MEAN, mean, number
from .samples import Failure, Series
from .throughput import Tables, memory

FLOOR_MS = 2
COUNTED = ("p99", "p99.9")
LOGGED = f"-Xlog:gc,safepoint:file={LOG}:timenanos"
LARGE_HEAPS = {
    "G1, ten times the orders and the heap": "-Dslots=6000000 -Xms3840m -Xmx3840m",
    "The same, marking throughout": "-Dslots=6000000 -Xms3840m -Xmx3840m -XX:InitiatingHeapOccupancyPercent=30",
    "ZGC, 13 million orders in 8 GiB": f"{ZGC} -Dslots=13000000 -Xms8g -Xmx8g -XX:ZCollectionInterval=1",
}


def read_log(run: Run) -> dict[str, float]:
    """What happened once the warm-up was over. Both VMs stamp their lines with System.nanoTime()."""
    start = re.search(r"^measured from (\d+)$", run.stderr, re.M)
    lines = re.findall(r"^\[(\d+)ns *\] (.*)$", run.log, re.M)
    if not start or not lines:
        raise Failure("the run has no line 'measured from', or no log")
    text = "\n".join(line for nanos, line in lines if int(nanos) >= int(start[1]))
    stops = re.findall(r"Reaching safepoint: (\d+) ns, At safepoint: (\d+) ns", text)
    if len(stops) != text.count('Safepoint "'):
        raise Failure("the log has safepoints in an unknown form")
    pauses = sorted((int(reaching) + int(at)) / 1e6 for reaching, at in stops) or [0]
    return {"safepoints": len(stops), "pause p99": pauses[math.ceil(0.99 * len(pauses)) - 1], "pause max": pauses[-1],
            "full": text.count("Pause Full"), "stalls": text.count("Allocation Stall ("),
            "assists": sum(map(int, re.findall(r"Allocation Assists: (\d+)", text)))}


def requests(series: Series) -> str:
    return " / ".join(number(series.median(name)) for name in (*COUNTED, "max"))


def logged(vms: list[Vm]) -> list[Vm]:
    return [Vm(vm.is_weft, f"{vm.flags} {LOGGED}".strip()) for vm in vms]


def latency(bench: Bench, name: str, vms: dict[str, Vm]) -> Tables:
    table = [["Case", *vms, "Peak RSS of each, MiB"]]
    ratios: list[list[float]] = []
    runs = {label: Series() for label in vms}
    for case in bench.cases("latency"):
        sides = bench.compare(case, logged(list(vms.values())), counted="p99.*", floor=FLOOR_MS, more_values=read_log)
        table.append([case.name, *map(requests, sides), memory(*sides)])
        for metric in COUNTED:
            ours, *others = (max(series.median(metric), FLOOR_MS) for series in sides)
            ratios.append([theirs / ours for theirs in others])
        for label, series in zip(vms, sides):
            runs[label] += series
    table.append([f"{MEAN} of the p99 and p99.9 ratios, counting less than {FLOOR_MS} ms as {FLOOR_MS}", "",
                  *map(mean, zip(*ratios))])
    logs = [["VM", "Runs", "Longest safepoint, ms", "Full collections", "Stalls", "Assists"]]
    logs += [[label, str(len(series)), f"{max(series.all('pause max')):.3f}",
              *(f"{sum(series.all(count)):.0f}" for count in ("full", "stalls", "assists"))]
             for label, series in runs.items() if series]
    return {name: table, f"{name}-logs": logs}


def latency_g1(bench: Bench) -> Tables:
    return latency(bench, "latency-g1", {"Weft": Vm(True), "HotSpot G1": Vm(False),
                                         "HotSpot G1, 10 ms goal": Vm(False, "-XX:MaxGCPauseMillis=10")})


def latency_z(bench: Bench) -> Tables:
    return latency(bench, "latency-z", {"Weft": Vm(True, ZGC), "HotSpot ZGC": Vm(False, ZGC)})


def large_heaps(bench: Bench) -> Tables:
    table = [["OrderBook", "VM", "Safepoints", "Their p99, ms", "The longest, ms", "Requests, ms"]]
    for case in bench.cases("latency", "OrderBook"):
        for label, flags in {"G1, as above": "", **LARGE_HEAPS}.items():
            sides = bench.compare(case, logged(both(flags)), rounds=1, more_values=read_log)
            for vm, series in zip(("Weft", "HotSpot"), sides):
                pauses = (f"{series.median(name):.3f}" for name in ("pause p99", "pause max"))
                table.append([label, vm, f"{series.median('safepoints'):.0f}", *pauses, requests(series)])
    return {"large-heaps": table}
