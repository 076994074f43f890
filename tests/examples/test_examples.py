"""Each example, as its user would run it."""

import collections
import gzip
import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest
from support import counters, output, parts, wait_until, write

LICENCE = Path(__file__).parents[2] / "LICENSE"


def test_wordcount(example):
    write("in/a.gz", gzip.compress(LICENCE.read_bytes()))
    write("in/b", b"\xef\xbb\xbfthe end\r\n\r\nthe")
    example("wordcount")("in", "out")
    expected = collections.Counter([*LICENCE.read_text().split(), "the", "end", "the"])
    assert parts() == {
        "part-r-00000": "".join(f"{w}\t{n}\n" for w, n in sorted(expected.items())).encode()
    }


def test_a_program_has_generic_options_and_usage_errors(example):
    wordcount = example("wordcount")
    assert "wordcount [OPTION]... IN OUT" in wordcount("--help").stdout
    assert "IN OUT" in wordcount("only", status=2).stderr
    assert "unknown option '-flies'" in wordcount("-flies", "a", "in", "out", status=2).stderr
    assert "missing" in wordcount("missing", "out", status=1).stderr
    wordcount(LICENCE, "-D", "mapreduce.job.reduces=3", "out")
    assert list(parts()) == [f"part-r-0000{number}" for number in range(3)]


@pytest.mark.parametrize("reducers", [1, 3])
def test_sort(example, reducers):
    lines = ["b\t2", "no tab", "a\x01\t0", "b\t1", "", "a\t9\t8", "b"]
    write("in", "\n".join(lines))
    example("sort")(f"-Dmapreduce.job.reduces={reducers}", "in", "out")
    assert output() == "".join(
        f"{line}\n" for line in sorted(lines, key=lambda text: text.split("\t")[0])
    )


def test_grep(example, temporary_folder):
    write("in", "rye oats rye\nspelt oats rye\n")
    example("grep")("in", "out", "r?ye|o[a-z]*")
    assert output() == "3\trye\n2\toats\n"
    assert not os.listdir(temporary_folder)
    assert "missing )" in example("grep")("in", "other", "(", status=2).stderr


def test_what_a_killed_program_kept_between_jobs_is_swept(example, temporary_folder):
    write("in", "rye oats\n" * 500_000)
    program = example("grep").start("in", "out", "rye")
    wait_until(lambda: os.listdir(temporary_folder))
    program.kill()
    program.communicate()
    assert os.listdir(temporary_folder)
    write("small", "rye\n")
    example("grep")("small", "out", "rye")
    assert not os.listdir(temporary_folder)


def test_secondary_sort(example):
    write("in", "oslo\t-3\nrome\t9\noslo\t10\noslo\t-12.5\noslo\t2\nrome\twarm\n")
    log = example("secondary_sort")("in", "out").stderr
    assert output() == "oslo\t10.0\noslo\t2.0\noslo\t-3.0\nrome\t9.0\n"
    assert counters(log)["Malformed"] == 1


def test_teragen_terasort_and_teravalidate(example):
    def records(folder):
        data = b"".join(parts(folder).values())
        return [data[start : start + 100] for start in range(0, len(data), 100)]

    example("teragen")(5001, "in")
    example("terasort")("-Dmapreduce.job.reduces=4", "in", "out")
    assert len(set(records("in"))) == 5001 and records("out") == sorted(records("in"))
    assert all(100_000 < len(part) < 150_000 for part in parts().values())
    example("teravalidate")("out", "after")
    example("teravalidate")("in", "before", status=1)
    assert output("after") == output("before") and output("after").startswith("records\t5001\n")
    os.rename("out/part-r-00000", "out/part-r-00009")
    assert "not sorted" in example("teravalidate")("out", "swapped", status=1).stderr


@pytest.mark.parametrize(
    "words",
    [
        "-files side/skip.txt#test.dat,side/data.db#shop.db "
        "-libjars side/lib.so#libsqlite3.so.0 in out",
        "in out side/skip.txt side/data.db side/lib.so",
    ],
)
def test_side_data(example, words):
    write("in", "rye\t2\noats\t1\nrye\t1\nteff\t5\nspelt\t3\n"), write("side/skip.txt", "teff\n")
    with sqlite3.connect("side/data.db") as database:
        database.executescript(
            """CREATE TABLE products(name, region, price); CREATE TABLE regions(id, name);
            INSERT INTO products VALUES ('rye', 1, 10), ('oats', 2, 7),
                                        ('teff', 2, 9), ('spelt', 1, 1);
            INSERT INTO regions VALUES (1, 'north'), (2, 'south');"""
        )
    system_copy = subprocess.check_output(["c++", "-print-file-name=libsqlite3.so"], text=True)
    shutil.copy(system_copy.strip(), "side/lib.so")
    program = example("side_data")
    assert "sqlite" not in subprocess.check_output(["ldd", program.path], text=True)

    found = counters(program(*words.split()).stderr)
    assert parts() == {"part-r-00000": b"south\t7\t1\n", "part-r-00001": b"north\t33\t1\n"}
    assert found["Tasks with the shipped SQLite"] == 3 and "Tasks with another SQLite" not in found

    # The control: with no library shipped, the same check finds the system's.
    control = program("-files", "side/skip.txt#test.dat,side/data.db#shop.db", "in", "control")
    assert counters(control.stderr)["Tasks with another SQLite"] == 3
