"""Runs the GraphDefs that tfir exports in TensorFlow, and compares with recorded outputs.

    python run_in_tensorflow.py [--tfir PROGRAM] [--passes PIPELINE] [--text] CASE...

A CASE is a folder, or a zip archive of folders, with a model, its inputs.npz and
expected.npz, and a case.json that gives "rtol" and "atol" and perhaps the "model" and its
"signature" or "fetches". Export itself outlines regions and makes executor graphs; with
--passes the model first goes through that pipeline of `tfir opt`. Needs TensorFlow 2.19.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"  # as when the outputs were recorded

import numpy as np
import tensorflow as tf
from google.protobuf import text_format

Arrays = dict[str, np.ndarray]


class Case:
    """A model with its inputs and the outputs that were recorded for them."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spec = json.loads((folder / "case.json").read_text())
        self.inputs: Arrays = dict(np.load(folder / "inputs.npz"))
        self.expected: Arrays = dict(np.load(folder / "expected.npz"))

    def arguments(self) -> list[str]:
        """Returns what tells `tfir convert` of the model."""
        flags = ["--in", str(self.folder / "inputs.npz")]
        if "signature" in self.spec:
            flags += ["--signature", self.spec["signature"]]
        if "fetches" in self.spec:
            flags += ["--fetch", ",".join(self.spec["fetches"])]
        return [*flags, str(self.folder / self.spec.get("model", "graph.pb"))]

    def check(self, results: Arrays) -> None:
        for name, want in self.expected.items():
            got = np.asarray(results[name])
            got = got.astype(bytes) if want.dtype.kind == "S" else got
            assert got.shape == want.shape, f"{name} has shape {got.shape}, want {want.shape}"
            if want.dtype.kind in "fc":
                np.testing.assert_allclose(got, want, self.spec["rtol"], self.spec["atol"])
            else:
                np.testing.assert_array_equal(got, want)


def call(*command: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(done.stderr)
    return done


def export(case: Case, tfir: str, passes: str, out: Path) -> tuple[dict[str, str], dict[str, str]]:
    """Writes the graph to out. Returns the tensor for each input, and for each output."""
    feeds = {name: name for name in sorted(case.inputs)}
    fetches = {name: name for name in case.spec.get("fetches", sorted(case.expected))}
    arguments = case.arguments()
    if passes:
        text = out.with_suffix(".mlir")
        call(tfir, "convert", "--to=tf", "--out", str(text), *arguments)
        text.write_text(call(tfir, "opt", f"--pass-pipeline={passes}", str(text)).stdout)
        arguments = [str(text)]
        feeds = {name: f"arg{i}" for i, name in enumerate(feeds)}
        fetches = {name: f"result{i}" for i, name in enumerate(fetches)}
    notes = call(tfir, "convert", "--to=graphdef", "--out", str(out), *arguments).stderr
    for kind, name, node in re.findall(r'(input|output) "(.*)" is the node "(.*)"', notes):
        (feeds if kind == "input" else fetches)[name] = node
    return {k: f"{v}:0" for k, v in feeds.items()}, {k: f"{v}:0" for k, v in fetches.items()}


def read_graph(path: Path) -> tf.compat.v1.GraphDef:
    if path.suffix == ".pbtxt":
        return text_format.Parse(path.read_text(), tf.compat.v1.GraphDef())
    return tf.compat.v1.GraphDef.FromString(path.read_bytes())


def run(graph: tf.compat.v1.GraphDef, feeds: Arrays, fetches: dict[str, str]) -> Arrays:
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        tf.import_graph_def(graph, name="")
        if any(node.name == "init_all_tables" for node in graph.node):
            session.run("init_all_tables")
        return dict(session.run(fetches, feeds))


def run_in_xla(graph: tf.compat.v1.GraphDef, feeds: Arrays, fetches: dict[str, str]) -> Arrays:
    """Is run for the ops that have no CPU kernel."""
    imported = tf.compat.v1.wrap_function(lambda: tf.import_graph_def(graph, name=""), [])
    compiled = tf.function(imported.prune(list(feeds), fetches), jit_compile=True, autograph=False)
    return dict(compiled(*map(tf.constant, feeds.values())))


def cases_in(path: Path, scratch: Path) -> Iterator[Case]:
    folders = [path]
    if path.suffix == ".zip":
        shutil.unpack_archive(path, scratch / path.stem)
        folders = sorted((scratch / path.stem).iterdir())
    return (Case(folder) for folder in folders if (folder / "expected.npz").exists())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tfir", default="tfir", help="the program to run")
    parser.add_argument("--passes", default="", help="a pipeline to run before exporting")
    parser.add_argument("--text", action="store_true", help="export .pbtxt files")
    parser.add_argument("cases", nargs="+", type=Path)
    args = parser.parse_args()
    passed = failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        out = Path(scratch, "graph.pbtxt" if args.text else "graph.pb")
        for case in (case for path in args.cases for case in cases_in(path, Path(scratch))):
            try:
                feeds, fetches = export(case, args.tfir, args.passes, out)
                runner = run_in_xla if case.spec.get("oracle") == "xla" else run
                values = {feeds[name]: value for name, value in case.inputs.items()}
                case.check(runner(read_graph(out), values, fetches))
            except (AssertionError, RuntimeError, ValueError, tf.errors.OpError) as error:
                failed += 1
                print(f"FAIL {case.folder.name}: {error}", flush=True)
            else:
                passed += 1
                print(f"ok   {case.folder.name}", flush=True)
    print(f"{passed} of {passed + failed} graphs give the recorded outputs in TensorFlow")
    return 0 if passed and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
