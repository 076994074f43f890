"""The C++ examples, at default settings, against the field."""

import os
import shlex
import statistics

import data
from harness import ROOT, WORK, Bench, Side, Timing, median_of, require_same, run_once, versus
from sides import duckdb, example, gnu_sort, limit_program, outputs


def bench_wordcount(bench: Bench) -> None:
    source = data.text()
    sides = (
        example("wordcount", source),
        limit_program("wordcount", source),
        duckdb("wordcount", source),
    )
    ours, limit, duck = bench.race(*sides)
    require_same(*outputs(*sides))
    bench.faster("wordcount of 1 GB, against DuckDB", ours, duck, 2.2)
    bench.faster("Its limit program, against DuckDB", limit, duck, 3.7)
    ours, limit = bench.race(*sides[:2], repeat=2)
    bench.within("wordcount, against its limit program", ours, limit, 1.3)


def bench_sort(bench: Bench) -> None:
    source = data.records()
    sides = (
        example("sort", source),
        limit_program("sort", source),
        duckdb("sort", source),
        gnu_sort(source),
    )
    ours, limit, duck, gnu = bench.race(*sides)
    require_same(*outputs(*sides))
    bench.faster("sort of 1 GB, against GNU sort", ours, gnu, 4)
    bench.faster("sort, against DuckDB", ours, duck, 2.5)
    bench.faster("Its limit program, against GNU sort", limit, gnu, 6)
    ours, limit = bench.race(*sides[:2], repeat=3)
    bench.within("sort, against its limit program", ours, limit, 1.3)


def bench_bounded(bench: Bench) -> None:
    sides = example("sort", data.records(), "quern.memory=256m"), gnu_sort(data.records(), "256m")
    ours, gnu = bench.race(*sides)
    require_same(*outputs(*sides))
    bench.faster("sort in 256 MiB, against sort -S 256M", ours, gnu, 3)
    bench.at_most("Its peak resident megabytes, driver and worker", in_all(bench, ours), 300)


def in_all(bench: Bench, timing: Timing) -> float:
    """Adds, for the driver, the peak of the same program on next to no input."""
    (idle,) = bench.race(example("sort", data.records(1000)))
    return timing.peak_mb + idle.peak_mb


def twice_at_once(side: Side) -> Side:
    """Two jobs that share nothing show what the machine's second core is worth."""
    outs = [WORK / "out-first", WORK / "out-second"]
    job = shlex.join(map(str, side.command[:-1]))
    return Side(f"{job} {outs[0].name} & {job} {outs[1].name} && wait $!", outs)


def percent_alone(run: Timing) -> float:
    """On two cores, the time that one of them idles is the time that the other runs alone."""
    return 100 * run.idle / run.cpu


def bench_threads(bench: Bench) -> None:
    for name, source in ("wordcount", data.text()), ("sort", data.records()):
        sides = [example(name, source, f"quern.threads={threads}") for threads in (1, 2, 64)]
        runs = bench.runs(*sides, twice_at_once(sides[0]), repeat=3)
        one, two, many, both = map(median_of, runs)
        require_same(*outputs(*sides))
        bench.faster(f"{name}: two threads against one", two, one, 1.8)
        bench.figure(
            f"{name}: two jobs of one thread at once, against in turn", 2 * one.wall / both.wall
        )
        # A word count needs little memory, and lasts until the host takes back what was warmed,
        # which stalls both cores.
        calm = runs[1] if name == "sort" else [run_once(sides[1]) for _ in runs[1]]
        alone = statistics.median(map(percent_alone, calm))
        if os.cpu_count() == 2:
            bench.at_most(f"{name}: percent that runs on one thread", alone, 3)
        detail = versus(many.cpu, two.cpu)
        bench.at_most(f"{name}: CPU time of 64 threads against 2", many.cpu / two.cpu, 1.15, detail)
        (bounded,) = bench.race(example(name, source, "quern.threads=64", "quern.memory=256m"))
        bench.at_most(f"{name}: megabytes of 64 threads in 256 MiB", in_all(bench, bounded), 300)


def bench_reducers(bench: Bench) -> None:
    """One thread writes each reducer's file, so a large machine needs many."""
    source = data.records()
    sides = example("sort", source), example("sort", source, "mapreduce.job.reduces=64")
    one, many = bench.runs(*sides, repeat=3)
    require_same(*outputs(*sides))
    bench.figure(
        "sort: CPU time of 64 reducers against 1", median_of(many).cpu / median_of(one).cpu
    )
    if os.cpu_count() == 2:
        alone = statistics.median(map(percent_alone, many))
        bench.figure("sort with 64 reducers: percent that runs on one thread", alone)


def bench_compile(bench: Bench) -> None:
    words = f"-std=c++20 -O2 -I {ROOT}/include -c {ROOT}/examples/wordcount.cpp -o {WORK}/job.o"
    (compiling,) = bench.race(Side(f"c++ {words}"))
    bench.at_most("Seconds to compile wordcount.cpp", compiling.wall, 5)
