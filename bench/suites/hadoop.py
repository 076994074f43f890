"""Against Hadoop's local runner on every core. A run takes minutes: see --rounds."""

import data
from harness import Bench, Side, require_same
from sides import ON_EVERY_CORE, SORT_AS_TEXT, defines, example, hadoop, outputs, streaming


def against(bench: Bench, name: str, ours: Side, theirs: Side, target: float) -> None:
    timing, hadoop_timing = bench.race(ours, theirs)
    bench.faster(f"{name} of 1 GB, against Hadoop", timing, hadoop_timing, target)
    require_same(*outputs(ours, theirs))


def bench_wordcount(bench: Bench) -> None:
    theirs = hadoop("examples", "wordcount", *defines(ON_EVERY_CORE), data.text())
    against(bench, "wordcount", example("wordcount", data.text()), theirs, 40)


def bench_sort(bench: Bench) -> None:
    theirs = hadoop("examples", "sort", *defines(ON_EVERY_CORE), *SORT_AS_TEXT, data.records())
    against(bench, "sort", example("sort", data.records()), theirs, 20)


def bench_cat(bench: Bench) -> None:
    job = ("-mapper", "cat", "-reducer", "cat", "-input", str(data.records()), "-output")
    theirs = hadoop("streaming", *defines(ON_EVERY_CORE), *job)
    against(bench, "Streaming through cat", streaming(data.records()), theirs, 15)
