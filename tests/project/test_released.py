"""What worked with the first release still does: its examples, its manual and what it stored."""

import json
import os
import shutil
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import BUILD, ROOT, Program, blocks, console_steps, output, shown_pattern, write

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

RELEASE = ROOT / "tests/released/0.1.0"
STORED = RELEASE / "stored"
GRAIN = "oats\t5\nrye\t2\nrye\t4\n"


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The folder of the release's C++ programs, built against an installed copy of this build."""
    folder = tmp_path_factory.mktemp("released")
    Program("cmake")("--install", BUILD, "--prefix", folder / "prefix")
    (description,) = folder.rglob("quern.pc")
    flags = Program("pkg-config")("--cflags", "--libs", description).stdout.split()
    re2 = Program("pkg-config")("--cflags", "--libs", "re2").stdout.split()

    def build(source):
        libraries = [*flags, *re2] if source.stem == "grep" else flags
        Program("c++")("-std=c++20", source, *libraries, "-o", folder / source.stem, timeout=600)

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(build, RELEASE.rglob("*.cpp")))
    return folder


@pytest.fixture
def shell(quern, monkeypatch):
    """Runs a script where a reader of the manual would: in a copy of the release."""
    for name in ("examples", "docs"):
        shutil.copytree(RELEASE / name, name)
    shutil.copy(ROOT / "LICENSE", ".")
    monkeypatch.setenv("PATH", f"{BUILD}:{BUILD}/hadoop/bin:{os.environ['PATH']}")
    monkeypatch.setenv("HADOOP_HOME", str(BUILD / "hadoop"))
    monkeypatch.setenv("LC_ALL", "C")
    return lambda script, **options: Program("sh")("-ec", script, **options)


def steps(page):
    return console_steps("".join(blocks(RELEASE / page, "console")))


@pytest.mark.parametrize(
    "page", ["README.md", "docs/streaming.md", "docs/formats.md", "docs/splits.md"]
)
def test_the_manuals_commands_print_what_it_shows(shell, page):
    for command, shown in steps(page):
        parse = json.loads if "--json" in command else str
        assert parse(shell(command).stdout) == parse(shown), command


def test_the_manuals_word_count(shell, programs, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{programs}")
    for command, shown in steps("docs/library.md"):
        assert shell(command).stdout == shown, command


def test_the_manuals_debugging_session(shell):
    for command, shown in steps("docs/debugging.md"):
        printed = shell(f"exec 2>&1\n{command}", status=None).stdout
        # A later release may add advice at the end.
        assert shown_pattern(shown).match(printed), command + printed


def test_the_manuals_scripts(shell):
    shell(*blocks(RELEASE / "docs/side-files.md", "sh"))
    assert output("joined").split() == ["1", "OATS", "2", "RYE"]
    assert shell(*blocks(RELEASE / "docs/hadoop.md", "sh")).stdout.split() == [
        "1",
        "oats",
        "2",
        "rye",
    ]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sort -Dmapreduce.job.reduces=2 in out", GRAIN),
        ("grep in out rye|oats", "2\trye\n1\toats\n"),
        ("secondary_sort in out", "oats\t5.0\nrye\t4.0\nrye\t2.0\n"),
    ],
)
def test_the_examples_that_read_text(quern, programs, command, expected):
    write("in", "rye\t2\noats\t5\nrye\t4\n")
    name, *arguments = command.split()
    Program(programs / name)(*arguments)
    assert output() == expected


def test_the_terasort_examples(quern, programs):
    Program(programs / "teragen")(1000, "in")
    Program(programs / "terasort")("-Dmapreduce.job.reduces=3", "in", "sorted")
    Program(programs / "teravalidate")("sorted", "after")
    Program(programs / "teravalidate")("in", "before", status=1)
    assert output("after") == output("before") and output("after").startswith("records\t1000\n")


def test_the_side_data_example(quern, programs):
    write("in", GRAIN), write("skipped", "oats\n")
    with sqlite3.connect("shop") as database:
        database.executescript(
            """CREATE TABLE products AS SELECT 'rye' name, 1 region, 10 price;
            CREATE TABLE regions AS SELECT 1 id, 'north' name;"""
        )
    library = subprocess.check_output(["c++", "-print-file-name=libsqlite3.so"], text=True)
    Program(programs / "side_data")("in", "out", "skipped", "shop", shutil.copy(library[:-1], "."))
    assert output() == "north\t60\t1\n"


@pytest.mark.parametrize(
    "folder", sorted([*STORED.glob("text*"), *STORED.glob("sequence*")]), ids=lambda path: path.name
)
def test_stored_job_output_opens(quern, folder):
    kind = "SequenceFile" if folder.name.startswith("sequence") else "KeyValueText"
    options = ["-inputformat", f"{kind}InputFormat", "-mapper", "cat"]
    quern("streaming", "-input", folder, "-output", "out", *options)
    assert output() == quern("fs", "-text", folder / "part-*").stdout == GRAIN


def test_stored_composites_open(quern, programs):
    Program(programs / "composites")("read", STORED / "composites", "out")
    assert output() == "oats\t2.5\t7\t-5\t5\nrye\t2.0\t7\t-4\t4\nrye\t1.0\t7\t-2\t2\n"


def test_a_stored_job_record_opens(quern):
    options = (
        "-D",
        f"quern.state.dir={Path(shutil.copytree(STORED / 'state', 'state')).resolve()}",
    )
    record = json.loads(quern("jobs", "job_", "--json", *options).stdout)
    assert (record["name"], record["state"]) == ("kept", "succeeded")
    assert record["counters"]["Map-Reduce Framework"]["Reduce output records"] == 3
    assert "millet" in quern("logs", "m0", *options).stdout


def test_a_saved_layout_opens(quern):
    plan = json.loads(quern("splits", "--layout", STORED / "layout.json", "--json").stdout)
    assert sum(split["length"] for split in plan["splits"]) == len(GRAIN)


def test_a_stored_node_cache_is_reused_or_refilled(quern):
    Program("tar")("-xpzf", STORED / "cache.tgz", "--no-same-owner")
    write("grain.txt", "rye\t2\noats\t5\nrye\t4\n"), write("in", "")
    cache = ("-D", f"quern.cache.dir={Path('cache').resolve()}")
    shipped = ("-files", "grain.txt", "-archives", f"{shutil.copy(STORED / 'kit.tgz', '.')}#kit")
    quern.stream(*cache, *shipped, "-mapper", "cat grain.txt kit/name")
    assert output() == "millet\t\n" + GRAIN
    assert "kit.tgz" in quern("cache", "ls", *cache).stdout
