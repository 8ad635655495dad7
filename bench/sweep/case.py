"""A model with its inputs, in the layout of the corpus of models."""

import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import numpy as np

Arrays = dict[str, np.ndarray]

MODELS = "models"
SIZES = ("small", "large")


def read_npz(file: Path | IO[bytes]) -> Arrays:
    with np.load(file) as archive:
        return dict(archive)


@dataclass(frozen=True)
class Case:
    family: str
    name: str
    size: str  # "" for a model
    folder: Path  # has case.json, the model, inputs.npz and expected.npz
    cache: Path  # for what the sweep finds out

    @cached_property
    def spec(self) -> dict[str, Any]:
        return dict(json.loads((self.folder / "case.json").read_text()))

    @property
    def model(self) -> Path:
        return self.folder / str(self.spec["model"])

    @property
    def inputs(self) -> Path:
        return self.folder / "inputs.npz"

    @property
    def expected(self) -> Path:
        return self.folder / "expected.npz"

    @property
    def changing(self) -> list[Path]:
        """Inputs whose sizes or contents differ from call to call, if the model has such."""
        return sorted(self.cache.glob("changing/*.npz"))

    @property
    def peer_times(self) -> Path:
        return self.cache / "tensorflow.json"

    def matches(self, got: Arrays, want: Arrays) -> bool:
        def close(x: np.ndarray, y: np.ndarray) -> bool:
            if x.shape != y.shape or x.dtype.kind != y.dtype.kind:
                return False
            if y.dtype.kind not in "fc":
                return bool(np.array_equal(x, y))
            return bool(np.allclose(x, y, self.spec["rtol"], self.spec["atol"], equal_nan=True))

        return got.keys() == want.keys() and all(close(got[k], want[k]) for k in want)


@dataclass
class Times:
    """What one runtime takes for one case, in nanoseconds."""

    warm: float
    first: float  # to load the model and get its first result
    changing: float | None = None  # the mean over inputs that are each seen once


def elapsed_ns(run: Callable[[], object], calls: int = 1) -> float:
    start = time.perf_counter_ns()
    for _ in range(calls):
        run()
    return (time.perf_counter_ns() - start) / calls


def excess_ns(
    run: Callable[[], object], idle: Callable[[], object], seconds: float
) -> tuple[float, float]:
    """Returns the medians of how much longer run takes than idle, and of run's own time.

    The two take turns, so that the machine's drift drops out. Short calls are timed in batches.
    """
    idle()
    calls = max(1, int(200_000 / elapsed_ns(run)))
    pairs: list[tuple[float, float]] = []
    deadline = time.monotonic() + seconds
    while len(pairs) < 3 or time.monotonic() < deadline:
        pairs.append((elapsed_ns(run, calls), elapsed_ns(idle, max(calls, 8))))
    return statistics.median(a - b for a, b in pairs), statistics.median(a for a, _ in pairs)
