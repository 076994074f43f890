"""The contenders in the word count and sort benchmarks. Each writes under a name of its own."""

import os
import subprocess
import sys
from pathlib import Path

from harness import BUILD, QUERN, ROOT, UNSYNCED, WORK, Side, fastest

CORES = len(os.sched_getaffinity(0))
HADOOP = ROOT / "scripts/lib/hadoop.sh"
ON_EVERY_CORE = f"mapreduce.local.map.tasks.maximum={CORES}"
SORT_AS_TEXT = (
    *("-r", "1", "-inFormat", "org.apache.hadoop.mapreduce.lib.input.KeyValueTextInputFormat"),
    *("-outFormat", "org.apache.hadoop.mapreduce.lib.output.TextOutputFormat"),
    *("-outKey", "org.apache.hadoop.io.Text", "-outValue", "org.apache.hadoop.io.Text"),
)
"""The options of the `sort` among Hadoop's examples."""


def defines(*settings: str) -> list[str]:
    return [f"-D{setting}" for setting in settings]


def files_of(source: Path) -> str:
    return f"{source}/*" if source.is_dir() else str(source)


def example(name: str, source: Path, *settings: str) -> Side:
    out = WORK / "-".join(["out", name, *settings])
    return Side([BUILD / "examples" / name, UNSYNCED, *defines(*settings), source, out], [out])


def streaming(source: Path, *settings: str) -> Side:
    out = WORK / "-".join(["out-cat", *settings])
    job = ["-input", str(source), "-output", str(out), "-mapper", "cat", "-reducer", "cat"]
    return Side([QUERN, "streaming", UNSYNCED, *defines(*settings), *job], [out])


def shell(pipeline: str) -> Side:
    return Side(f"{pipeline} > out-shell", [WORK / "out-shell"])


def gnu_sort(source: Path, memory: str = "") -> Side:
    """From a pipe it sorts in smaller pieces, which on some machines is much faster."""
    sort = f"sort --parallel={CORES} " + (f"-S {memory.upper()} -T ." if memory else "")
    return fastest(shell(f"{sort} {files_of(source)}"), shell(f"cat {files_of(source)} | {sort}"))


def cat_sort_cat(source: Path) -> Side:
    return shell(f"cat {source} | sort --parallel={CORES} | cat")


def duckdb(
    query: str, source: Path, memory: str = "", key_length: int = 10, longest_line: int = 2_000_000
) -> Side:
    out = WORK / "out-duckdb"
    words = [query, files_of(source), str(out), str(key_length), str(longest_line)]
    limit = [f"{memory.upper()}iB"] if memory else []
    return Side([sys.executable, ROOT / "bench/duck.py", *words, *limit], [out])


def limit_program(name: str, source: Path) -> Side:
    """Compiled for this very machine, which Quern is not."""
    program, out = WORK / f"limit-{name}", WORK / "out-limit"
    code = ROOT / "bench/limits" / f"{name}.cpp"
    flags = ["-std=c++20", "-O3", "-march=native", "-pthread"]
    subprocess.run(["ccache", "c++", *flags, code, "-o", program], check=True)
    return Side([program, source, out], [out])


def hadoop(*words: str | Path) -> Side:
    """Its local runner. The words end where the output folder belongs."""
    subprocess.run([HADOOP, "classpath"], check=True, stdout=subprocess.DEVNULL)
    return Side([HADOOP, *words, WORK / "out-hadoop"], [WORK / "out-hadoop"])


def outputs(*sides: Side) -> list[Path]:
    return [side.outputs[0] for side in sides]
