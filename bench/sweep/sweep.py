"""Times tfir beside TensorFlow on the corpus of models and on each family of ops.

Run it with a Python that has TensorFlow. The exit status is 1 if tfir fails or is wrong on a case.
"""

import argparse
import io
import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

from case import MODELS, SIZES, Case, Times, read_npz
from report import Row, print_tables

# A model has more steps to settle than an op, and there are few of them.
MODEL_TIME_FACTOR = 3


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "tfir/sweep"
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--tfir", required=True, help="the binary of cmd/tfir")
    add("--corpus", type=Path, default=os.environ.get("TFIR_CORPUS"), help="default $TFIR_CORPUS")
    add("--only", default="", help="a regular expression to find in FAMILY/OP/SIZE or models/NAME")
    add("--reuse", action="store_true", help="take TensorFlow's times from earlier runs")
    add("--seconds", type=float, default=0.06, help="how long each runtime runs each op")
    add("--threads", type=int, default=len(os.sched_getaffinity(0)))
    add("--cache", type=Path, default=cache, help="where generated models and times are kept")
    return parser.parse_args()


def find_cases(args: argparse.Namespace) -> list[Case]:
    if args.reuse:
        names = [path.parts[-4:-1] for path in args.cache.glob("*/*/*/tensorflow.json")]
    else:
        import peer

        names = list(peer.op_names())
    cases = []
    for family, name, size in sorted(names, key=lambda n: (n[0], n[1], SIZES.index(n[2]))):
        folder = args.cache / family / name / size
        cases.append(Case(family, name, size, folder, folder))
    for spec in sorted(args.corpus.glob("models/*/case.json")) if args.corpus else []:
        name = spec.parent.name
        cases.append(Case(MODELS, name, "", spec.parent, args.cache / MODELS / name))
    return [c for c in cases if re.search(args.only, f"{c.family}/{c.name}/{c.size}")]


def command(tfir: str, verb: str, case: Case, *flags: object) -> tuple[bytes, float]:
    """Returns what a command of tfir prints for the case, and its process's time in ns."""
    if "signature" in case.spec:
        selection = f"--signature={case.spec['signature']}"
    else:
        selection = f"--fetch={','.join(case.spec['fetches'])}"
    words = [tfir, verb, selection, f"--in={case.inputs}", *map(str, flags), str(case.model)]
    start = time.perf_counter_ns()
    output = subprocess.run(words, check=True, capture_output=True).stdout
    return output, time.perf_counter_ns() - start


def conversion_ns(tfir: str, case: Case) -> float | None:
    try:
        return command(tfir, "convert", case, "--to=stablehlo")[1]
    except subprocess.CalledProcessError:  # StableHLO has no strings, tables or state
        return None


def measure(args: argparse.Namespace, case: Case) -> Row:
    is_model, threads = case.family == MODELS, f"--threads={args.threads}"
    seconds = args.seconds * (MODEL_TIME_FACTOR if is_model else 1)
    if not args.reuse:
        import peer

        peer.generate(case)
        peer.measure(case, args.threads, seconds)

    outputs, command_ns = command(args.tfir, "run", case, threads, "--out=/dev/stdout")
    right = case.matches(read_npz(io.BytesIO(outputs)), read_npz(case.expected))
    flags = [threads, f"--seconds={seconds}", "--json"]
    if case.changing:
        flags.append(f"--replay={','.join(map(str, case.changing))}")
    report = json.loads(command(args.tfir, "bench", case, *flags)[0])
    ours = Times(report["median_ns"], report["first_result_ns"], report.get("replay_mean_ns"))
    theirs = Times(**json.loads(case.peer_times.read_text()))
    conversion = conversion_ns(args.tfir, case) if is_model else None
    return Row(case, theirs, ours, right, command_ns, conversion)


def main() -> int:
    args = parse_arguments()
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    cases, rows = find_cases(args), []
    for case in cases:
        try:
            rows.append(measure(args, case))
        except subprocess.CalledProcessError as error:
            print(f"FAILED {case.family}/{case.name}/{case.size}: {error.stderr.decode().strip()}")
    print_tables(rows)
    return 0 if sum(row.right for row in rows) == len(cases) else 1


if __name__ == "__main__":
    sys.exit(main())
