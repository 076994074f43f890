"""The same jar on Quern and on Hadoop's local runner on every core. See --rounds."""

import subprocess
from functools import cache
from pathlib import Path

import data
from harness import QUERN, ROOT, UNSYNCED, WORK, Bench, Side, require_same
from sides import HADOOP, ON_EVERY_CORE, SORT_AS_TEXT, defines, hadoop, outputs


@cache
def hadoop_jars() -> Path:
    return Path(
        subprocess.run(
            [HADOOP, "jars"], check=True, stdout=subprocess.PIPE, text=True
        ).stdout.strip()
    )


def examples_jar() -> Path:
    return next(hadoop_jars().glob("hadoop-mapreduce-examples-*.jar"))


@cache
def own_jar() -> Path:
    classes, jar = WORK / "java-classes", WORK / "java-jobs.jar"
    sources = [ROOT / "bench/programs/JavaJobs.java", ROOT / "examples/java/WordCount.java"]
    subprocess.run(["javac", "-cp", f"{hadoop_jars()}/*", "-d", classes, *sources], check=True)
    subprocess.run(["jar", "cf", jar, "-C", classes, "."], check=True)
    return jar


def on_quern(jar: Path, main: str, *words: str | Path) -> Side:
    out = WORK / "out-java"
    settings = (UNSYNCED, f"-Dquern.hadoop.classpath={hadoop_jars()}/*")
    return Side([QUERN, "jar", jar, main, *settings, *words, out], [out])


def on_hadoop(jar: Path, main: str, *words: str | Path) -> Side:
    return hadoop("jar", jar, main, *defines(ON_EVERY_CORE), *words)


def against(
    bench: Bench, name: str, target: float, jar: Path, main: str, *words: str | Path
) -> None:
    sides = on_quern(jar, main, *words), on_hadoop(jar, main, *words)
    ours, theirs = bench.race(*sides)
    bench.faster(f"{name}, against Hadoop", ours, theirs, target)
    require_same(*outputs(*sides))


def bench_wordcount(bench: Bench) -> None:
    against(bench, "Java wordcount of 1 GB", 7, examples_jar(), "wordcount", data.text())


def bench_sort(bench: Bench) -> None:
    against(bench, "Java sort of 1 GB", 6, examples_jar(), "sort", *SORT_AS_TEXT, data.records())


def bench_secondary_sort(bench: Bench) -> None:
    name = "Java secondary sort of 120 MB"
    against(bench, name, 2, own_jar(), "JavaJobs", "secondary-sort", data.text(3))


def bench_ten_jobs(bench: Bench) -> None:
    """By default Hadoop's client sleeps a second between its looks at a job."""
    job = ("ten-jobs", data.records(1000))
    polling = "-Dmapreduce.client.progressmonitor.pollinterval=10"
    ours, theirs, tuned = bench.race(
        on_quern(own_jar(), "JavaJobs", *job),
        on_hadoop(own_jar(), "JavaJobs", *job),
        on_hadoop(own_jar(), "JavaJobs", polling, *job),
    )
    bench.faster("ten Java jobs of 1,000 lines, against Hadoop", ours, theirs, 3)
    bench.faster("the same, against Hadoop with no sleep between looks", ours, tuned, 1)
    require_same(WORK / "out-java/job-9", WORK / "out-hadoop/job-9")
