"""TensorFlow's side of the sweep: it writes the ops' models, and is timed on every case."""

import json
import shutil
import statistics
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict
from functools import partial
from pathlib import Path

import numpy as np
import ops
import tensorflow as tf
from case import MODELS, SIZES, Arrays, Case, Times, elapsed_ns, excess_ns, read_npz
from changing import CHANGES
from google.protobuf import text_format
from session_cost import empty_run_ns
from tensorflow.core.protobuf import config_pb2

v1 = tf.compat.v1
v1.logging.set_verbosity(v1.logging.ERROR)

CHANGING_INPUTS = 200
ON_CALLING_THREAD = -1


def op_names() -> Iterator[tuple[str, str, str]]:
    """Yields the family, name and size of each case that is not a corpus model."""
    for family, define in ops.FAMILIES.items():
        for name in define(ops.Feeds(large=False)):
            for size in SIZES:
                yield family, name, size


def generate(case: Case) -> None:
    """Writes what the case lacks, or has from an older definition."""
    if case.family == MODELS:
        case.cache.mkdir(parents=True, exist_ok=True)
        if case.name in CHANGES and not case.changing:
            write_changing_inputs(case)
        return
    spec = case.folder / "case.json"
    if not spec.exists() or spec.stat().st_mtime < Path(ops.__file__).stat().st_mtime:
        shutil.rmtree(case.folder, ignore_errors=True)
        write_op(case)


def write_changing_inputs(case: Case) -> None:
    inputs, random = read_npz(case.inputs), np.random.default_rng(1)
    (case.cache / "changing").mkdir()
    for i in range(CHANGING_INPUTS):
        np.savez(case.cache / f"changing/{i:03}.npz", **CHANGES[case.name](inputs, random))


def write_op(case: Case) -> None:
    with tf.Graph().as_default(), v1.Session() as session:
        feeds = ops.Feeds(large=case.size == "large")
        results = tf.nest.flatten(ops.FAMILIES[case.family](feeds)[case.name]())
        outputs = {f"out{i}": tf.identity(result) for i, result in enumerate(results)}
        tables = v1.tables_initializer()
        session.run([v1.global_variables_initializer(), tables])
        folder = str(case.folder / "saved_model")
        v1.saved_model.simple_save(session, folder, feeds.placeholders, outputs, tables)
        values = session.run(outputs, {f"{k}:0": v for k, v in feeds.values.items()})
    expected = {k: v.astype("S") if v.dtype == object else v for k, v in as_arrays(values).items()}
    np.savez(case.inputs, **feeds.values)
    np.savez(case.expected, **expected)
    spec = {"model": "saved_model", "signature": "serving_default", "rtol": 1e-3, "atol": 1e-3}
    (case.folder / "case.json").write_text(json.dumps(spec))


def as_arrays(values: dict[str, object]) -> Arrays:
    return {name: np.asarray(value) for name, value in values.items()}


def as_feed(array: np.ndarray) -> np.ndarray:
    """TensorFlow copies a feed that does not start on a 64-byte boundary."""
    if array.dtype.kind == "S":
        return array.astype(object)
    block = np.empty(array.nbytes + 64, np.uint8)
    start = -block.ctypes.data % 64
    aligned = block[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    aligned[...] = array
    return aligned


class Loaded:
    """A case's model in a session, with Grappler and TensorFlow's other defaults."""

    def __init__(self, case: Case, threads: int, inter_op: int) -> None:
        start = time.perf_counter_ns()
        config = config_pb2.ConfigProto(
            intra_op_parallelism_threads=threads,
            inter_op_parallelism_threads=inter_op,
            allow_soft_placement=True,
        )
        self.session = v1.Session(graph=tf.Graph(), config=config)
        with self.session.graph.as_default():
            if "signature" in case.spec:
                meta = v1.saved_model.load(self.session, ["serve"], str(case.model))
                signature = meta.signature_def[case.spec["signature"]]
                self.feeds = {key: info.name for key, info in signature.inputs.items()}
                fetches = [info.name for info in signature.outputs.values()]
            else:
                tf.import_graph_def(read_graph(case.model), name="")
                self.feeds = {name: f"{name}:0" for name in case.spec["feeds"]}
                fetches = case.spec["fetches"]
            nothing = tf.no_op().name
        # As targets the outputs are computed, but not converted for Python.
        self.run = self.callable([name.split(":")[0] for name in fetches])
        self.loading_ns = time.perf_counter_ns() - start
        self.only_feed = self.callable([nothing])

    def callable(self, targets: list[str]) -> Callable[..., object]:
        options = config_pb2.CallableOptions(feed=self.feeds.values(), target=targets)
        return partial(self.session._make_callable_from_options(options))

    def arguments(self, inputs: Path) -> list[np.ndarray]:
        arrays = read_npz(inputs)
        return [as_feed(arrays[key]) for key in self.feeds]


def read_graph(path: Path) -> object:
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), v1.GraphDef())
    return v1.GraphDef.FromString(path.read_bytes())


def time_with(case: Case, model: Loaded, only_feed: Callable[..., object], seconds: float) -> Times:
    arguments = model.arguments(case.inputs)
    first = model.loading_ns + elapsed_ns(partial(model.run, *arguments))

    def net_ns(excess: float, whole: float) -> float:
        """A model's caller pays for the session's run too. An op is timed without that."""
        return max(excess + (empty_run_ns() if case.family == MODELS else 0), whole / 10)

    calls = partial(model.run, *arguments), partial(only_feed, *arguments)
    times = Times(net_ns(*excess_ns(*calls, seconds)), first)
    if stream := [model.arguments(inputs) for inputs in case.changing]:
        whole, feeding = (
            statistics.mean(elapsed_ns(partial(run, *each)) for each in stream)
            for run in (model.run, only_feed)
        )
        times.changing = net_ns(whole - feeding, whole)
    return times


def measure(case: Case, threads: int, seconds: float) -> None:
    """Saves TensorFlow's times. A model counts with the better way of scheduling its ops."""
    model = Loaded(case, threads, ON_CALLING_THREAD)
    times = time_with(case, model, model.only_feed, seconds)
    if case.family == MODELS:
        # Handing a run to the pool is none of Python's overhead, and varies by microseconds.
        on_pool = Loaded(case, threads, threads)
        pooled = time_with(case, on_pool, model.only_feed, seconds)
        on_pool.session.close()
        times.warm, times.first = min(times.warm, pooled.warm), min(times.first, pooled.first)
        if times.changing and pooled.changing:
            times.changing = min(times.changing, pooled.changing)
    model.session.close()
    case.peer_times.write_text(json.dumps(asdict(times)))
