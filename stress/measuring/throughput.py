"""The sections that time a folder of cases on both VMs."""

from .bench import ZGC, Bench, both
from .page import MEAN, Table, mean, number
from .samples import Series

Tables = dict[str, Table]
MEMORY = "Peak RSS, MiB: Weft / HotSpot"


def ratio(ours: Series, theirs: Series, name: str) -> float:
    return theirs.median(name) / ours.median(name)


def memory(*sides: Series) -> str:
    return " / ".join(f"{series.median('rss'):.0f}" for series in sides)


def unit_of(series: Series, name: str) -> str:
    return series.units[name].removesuffix("/op").replace("us", "µs")


def times(bench: Bench, folder: str, variants: dict[str, str] | None = None, spread: bool = False) -> Tables:
    """A row for each case. Each variant is a column of ratios, with its flags given to both VMs."""
    variants = variants or {}
    table = [["Case", "Weft, ms", "HotSpot, ms", "Ratio", *variants, MEMORY]]
    table[0] += ["Slowest run over fastest: Weft / HotSpot"] * spread
    ratios: list[list[float]] = []
    for case in bench.cases(folder):
        pairs = [bench.compare(case, both(flags), 5 if spread else 3) for flags in ["", *variants.values()]]
        usual, name = pairs[0], pairs[0][0].main
        ratios.append([ratio(ours, theirs, name) for ours, theirs in pairs])
        table.append([case.name, *(number(series.median(name)) for series in usual),
                      *(f"{value:.2f}" for value in ratios[-1]), memory(*usual)])
        table[-1] += [" / ".join(f"{max(side.all(name)) / min(side.all(name)):.2f}" for side in usual)] * spread
    return {folder: [*table, [MEAN, "", "", *map(mean, zip(*ratios))]]}


def metrics(bench: Bench, folder: str, rounds: int = 3, without: str = "") -> Tables:
    """A row for each metric that a case reports."""
    table = [["Case", "Metric", "Weft", "HotSpot", "Unit", "Ratio", "Ratio of the process's processor time"]]
    ratios = []
    for case in bench.cases(folder):
        if case.name == without:
            continue
        ours, theirs = bench.compare(case, both(), rounds)
        for name in ours.units:
            ratios.append(ratio(ours, theirs, name))
            table.append([case.name, f"`{name}`", number(ours.median(name)), number(theirs.median(name)),
                          unit_of(ours, name), f"{ratios[-1]:.2f}",
                          f"{ratio(ours, theirs, 'cpu'):.2f}" if name == ours.main else ""])
    return {folder: [*table, [MEAN, "", "", "", "", mean(ratios)]]}


def virtual_threads(bench: Bench) -> Tables:
    table = [["Collector", "Weft, bytes", "HotSpot, bytes", "Ratio"]]
    for case in bench.cases("virtual", "ParkedMillion"):
        for collector, flags in ("G1", ""), ("ZGC", ZGC):
            ours, theirs = bench.compare(case, both(flags), rounds=1)  # It is a size, which hardly varies.
            table.append([collector, number(ours.median("parked")), number(theirs.median("parked")),
                          f"{ratio(ours, theirs, 'parked'):.2f}"])
    return {**metrics(bench, "virtual", rounds=5, without="ParkedMillion"), "parked": table}


def scaling(bench: Bench) -> Tables:
    """Its metrics are themselves ratios."""
    table = [["Case", "Metric", "Weft", "HotSpot"]]
    for case in bench.cases("scaling"):
        sides = bench.compare(case, both(), rounds=1)
        table += [[case.name, f"`{name}`", *(f"{series.median(name):.1f}" for series in sides)]
                  for name in sides[0].units]
    return {"scaling": table}


def startup(bench: Bench) -> Tables:
    tables = {}
    for name, flags in ("startup", ""), ("startup-z", ZGC):
        table = [["Case", "Weft, ms", "HotSpot, ms", "Ratio", "Weft, MiB", "HotSpot, MiB", "Ratio"]]
        ratios: dict[str, list[float]] = {"wall": [], "rss": []}
        for case in bench.cases("startup"):
            ours, theirs = bench.compare(case, both(flags), rounds=21)
            table.append([case.name])
            for metric, found in ratios.items():
                found.append(ratio(ours, theirs, metric))
                table[-1] += [number(ours.median(metric)), number(theirs.median(metric)), f"{found[-1]:.2f}"]
        tables[name] = [*table, [MEAN, "", "", mean(ratios["wall"]), "", "", mean(ratios["rss"])]]
    return tables
