"""Markdown tables, and their places in docs/performance.md and the README."""

import re
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from .cases import ROOT
from .samples import Failure

PAGE, README = ROOT / "docs/performance.md", ROOT / "README.md"
MEAN = "Geometric mean"
Table = list[list[str]]  # The first row is the heading.

# The README's columns, each the first mean in a table of the page.
HEADLINES = {
    "Tail latency, G1": "latency-g1", "Tail latency, ZGC": "latency-z", "Locks and threads": "sync",
    "Real software": "apps", "Start-up": "startup", "Compiled code": "compute",
    "Concurrent programs": "parallel", "Weak spots": "losses",
}


def number(value: float) -> str:
    decimals = sum(value < bound for bound in (99.95, 9.995, 0.0995))
    return f"{value:,.{decimals}f}"


def mean(ratios: Iterable[float]) -> str:
    values = list(ratios)
    return f"**{statistics.geometric_mean(values):.2f}**" if values else ""


def to_markdown(table: Table) -> str:
    def line(cells: Sequence[str]) -> str:
        return "|" + "".join(f" {cell} |" if cell else " |" for cell in cells) + "\n"

    padded = [row + [""] * (len(table[0]) - len(row)) for row in table]
    return "".join(map(line, [padded[0], ["---"] * len(table[0]), *padded[1:]]))


def find_table(text: str, name: str) -> re.Match[str]:
    """A table follows a comment that names it, and a blank line."""
    found = re.search(rf"^<!-- stress/measure: {re.escape(name)} -->\n\n((?:\|.*\n)+)", text, re.M)
    if not found:
        raise Failure(f"there is no table under the comment <!-- stress/measure: {name} -->")
    return found


def read_table(path: Path, name: str) -> Table:
    heading, _rule, *rows = find_table(path.read_text(encoding="utf-8"), name)[1].splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in [heading, *rows]]


def write_table(path: Path, name: str, table: Table) -> None:
    text = path.read_text(encoding="utf-8")
    start, end = find_table(text, name).span(1)
    path.write_text(text[:start] + to_markdown(table) + text[end:], encoding="utf-8")


def write_row(path: Path, name: str, row: list[str]) -> None:
    """Replaces the row that has the same first cell, or adds it."""
    rows = {old[0]: old for old in read_table(path, name)}
    write_table(path, name, list({**rows, row[0]: row}.values()))


def headlines() -> Table:
    """Read from the page, so that it holds whichever sections were measured last."""
    cells = []
    for name in HEADLINES.values():
        row = next(row for row in read_table(PAGE, name) if row[0].startswith(MEAN))
        cells.append(number(float(next(cell for cell in row if cell.startswith("**")).strip("*"))) + "x")
    return [list(HEADLINES), cells]
