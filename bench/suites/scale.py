"""Ten times the usual size. It needs 40 GB of disk, and each side runs once."""

import data
from harness import Bench, Side, Timing, digest, remove, run_once, versus
from sides import duckdb, example, gnu_sort


def once(side: Side) -> tuple[Timing, str]:
    timing, result = run_once(side, 20 << 30), digest(side.outputs)
    remove(side.outputs[0])
    return timing, result


def bench_ten_gigabytes(bench: Bench) -> None:
    source = data.records(100_000_000)
    (small,) = bench.race(example("sort", data.records(), "quern.memory=100m"))
    ours, result = once(example("sort", source, "quern.memory=1g"))
    detail = versus(ours.cpu, small.cpu)
    bench.at_most(
        "CPU time of 10 GB in 1 GiB, against 1 GB in 100 MiB", ours.cpu / small.cpu, 13, detail
    )
    bench.figure("Its peak resident megabytes", ours.peak_mb)
    for peer, side in (
        ("DuckDB", duckdb("sort", source, "1g")),
        ("GNU sort", gnu_sort(source, "1g")),
    ):
        theirs, their_result = once(side)
        if their_result != result:
            raise SystemExit(f"the output differs from that of {peer}")
        bench.faster(f"sort of 10 GB in 1 GiB, against {peer}", ours, theirs, 1)
