"""The sweep's tables. Every ratio is tfir's time over TensorFlow's, so less is better."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby
from statistics import geometric_mean

from case import MODELS, SIZES, Case, Times


@dataclass
class Row:
    case: Case
    peer: Times
    ours: Times
    right: bool
    command: float  # a whole `tfir run` process
    conversion: float | None  # a whole `tfir convert` process, if the model can be StableHLO

    @property
    def ratio(self) -> float:
        return self.ours.warm / self.peer.warm


def duration(ns: float | None) -> str:
    if ns is None:
        return "-"
    return f"{ns / 1e3:.1f} µs" if ns < 1e6 else f"{ns / 1e6:.2f} ms"


def comparison(peer: float | None, ours: float | None) -> str:
    if peer is None or ours is None:
        return " " * 30
    return f"{duration(peer):>11}{duration(ours):>11}{ours / peer:8.2f}"


def heading(first: str, *groups: str) -> str:
    return f"\n{first:42}" + "".join(
        f"{group + ': TF':>11}{'tfir':>11}   ratio" for group in groups
    )


def wrong(rows: Iterable[Row]) -> str:
    return "" if all(row.right for row in rows) else "  WRONG"


def print_models(rows: list[Row]) -> None:
    print(heading("model", "warm", "new", "first") + f"{'tfir run':>11}{'convert':>11}")
    for row in rows:
        print(
            f"{row.case.name:42}{comparison(row.peer.warm, row.ours.warm)}"
            f"{comparison(row.peer.changing, row.ours.changing)}"
            f"{comparison(row.peer.first, row.ours.first)}"
            f"{duration(row.command):>11}{duration(row.conversion):>11}{wrong([row])}"
        )


def print_ops(rows: list[Row]) -> None:
    print(heading("op", *SIZES))
    for name, group in groupby(rows, lambda row: f"{row.case.family}/{row.case.name}"):
        sizes = {row.case.size: row for row in group}
        times = [
            (sizes[s].peer.warm, sizes[s].ours.warm) if s in sizes else (None, None) for s in SIZES
        ]
        print(f"{name:42}{''.join(comparison(*pair) for pair in times)}{wrong(sizes.values())}")


def print_families(rows: list[Row]) -> None:
    """Prints geometric means over each family's ops."""
    print(f"\n{'family':18}" + "".join(f"{size:>7}  {'worst':32}" for size in SIZES) + "  first")
    for family, group in groupby(rows, lambda row: row.case.family):
        members, line = list(group), f"{family:18}"
        for size in SIZES:
            if sized := [row for row in members if row.case.size == size]:
                worst = max(sized, key=lambda row: row.ratio)
                line += f"{geometric_mean(row.ratio for row in sized):7.2f}  "
                line += f"{f'{worst.case.name} {worst.ratio:.2f}':32}"
        first = geometric_mean(row.ours.first / row.peer.first for row in members)
        print(f"{line}{first:7.2f}{wrong(members)}")


def print_tables(rows: list[Row]) -> None:
    print("Ratios are tfir's time over TensorFlow's: less is better.")
    if ops := [row for row in rows if row.case.family != MODELS]:
        print_ops(ops)
        print_families(ops)
    if models := [row for row in rows if row.case.family == MODELS]:
        print_models(models)
