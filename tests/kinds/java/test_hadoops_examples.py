"""Every program of hadoop-mapreduce-examples gives what it gives on Hadoop's local runner."""

import os
import random
import re
import shutil

import pytest
from hadoop import random_words
from java_support import QUICK_POLL, confined, hadoops_examples, libraries, tree
from support import BUILD, write

pytestmark = [pytest.mark.slow, pytest.mark.long]

TEXT = "org.apache.hadoop.io.Text"
FORMATS = "org.apache.hadoop.mapreduce.lib"
AS_TEXT = (
    f"-inFormat {FORMATS}.input.KeyValueTextInputFormat"
    f" -outFormat {FORMATS}.output.TextOutputFormat -outKey {TEXT}"
)
PUZZLE = "85???24??72??????9??4?????????1?7??23?5???9???4???????????8??7??17??????????36?4?"
SAME = {
    "wordcount": "in out",
    "aggregatewordcount": "in out 2 textinputformat",
    "aggregatewordhist": "in out 2 textinputformat",
    "multifilewc": "in out",
    "wordmean": "in out",
    "wordmedian": "in out",
    "wordstandarddeviation": "in out",
    "grep": "in out w1[0-3]+",
    "secondarysort": "pairs out",
    "sort": f"-r 3 {AS_TEXT} -outValue {TEXT} left out",
    "join": f"{AS_TEXT} -joinOp outer left right out",
    "pi": "3 1000",
    "bbp": "1 200 3 out",
    "distbbp": "100000 1 1 m 2 out/remote out/local",
    "pentomino": "out -depth 2 -height 3 -width 20",
    "sudoku": "puzzle",
    "teragen": "5000 out",
}


def result_of(run, name):
    printed = run("jar", hadoops_examples(), name, *SAME[name].split(), timeout=600).stdout
    files = tree("out") if os.path.exists("out") else {}
    shutil.rmtree("out", ignore_errors=True)
    if name == "distbbp":  # The rest of what it writes is a log.
        return re.findall(r"^.*\(\d+ hex digits\)", printed, re.M), {}
    if name == "grep":  # It sorts by count alone.
        files = {key: sorted(content.splitlines()) for key, content in files.items()}
    timed = re.compile(
        r"Job (started|ended|Finished)|Duration|The job took|Running on|^(DONE|STARTING)"
    )
    return [line for line in printed.splitlines() if not timed.search(line)], files


@pytest.mark.parametrize("name", SAME)
def test_the_output_is_hadoops(java, hadoop, name):
    generator = random.Random(1)
    write("in/a", random_words(700))
    write("in/b", random_words(300, seed=2))
    write(
        "pairs",
        "".join(f"{generator.randint(-9, 9)} {generator.randint(-99, 99)}\n" for _ in range(500)),
    )
    write("left/a", "".join(f"k{key:03}\tleft {key}\n" for key in range(0, 300, 2)))
    write("right/a", "".join(f"k{key:03}\tright {key}\n" for key in range(0, 300, 3)))
    write("puzzle", "".join(" ".join(PUZZLE[row : row + 9]) + "\n" for row in range(0, 81, 9)))
    theirs = result_of(hadoop, name)
    assert any(theirs)
    assert result_of(java, name) == theirs


def test_terasort_sorts_as_on_hadoop_and_teravalidate_agrees(java, hadoop):
    results = []
    java("jar", hadoops_examples(), "teragen", 20000, "rows")
    for run in (hadoop, java):
        run(
            "jar",
            hadoops_examples(),
            "terasort",
            *QUICK_POLL,
            "-Dmapreduce.job.reduces=3",
            "rows",
            "out/sorted",
        )
        run("jar", hadoops_examples(), "teravalidate", *QUICK_POLL, "out/sorted", "out/report")
        results.append(tree("out"))
        shutil.rmtree("out")
    assert results[0] == results[1]
    assert results[1]["report/part-r-00000"].startswith(b"checksum\t")


@pytest.mark.parametrize("name", ["randomwriter", "randomtextwriter"])
def test_random_data_is_valid_and_sorts_as_on_hadoop(java, hadoop, name):
    size = [f"-Dmapreduce.{name}.{setting}=300000" for setting in ("totalbytes", "bytespermap")]
    java("jar", hadoops_examples(), name, *size, "data")
    assert os.path.getsize("data/part-m-00000") >= 300000
    types = () if name == "randomwriter" else ("-outKey", TEXT, "-outValue", TEXT)
    for run, folder in ((java, "ours"), (hadoop, "theirs")):
        run("jar", hadoops_examples(), "sort", *types, "data", folder)
    ours, theirs = (java("fs", "-text", f"{folder}/part-*").stdout for folder in ("ours", "theirs"))
    assert ours == theirs and len(ours) >= 300000


def test_dbcount_checks_its_own_result(java, monkeypatch):
    monkeypatch.setenv("HADOOP_CLASSPATH", *libraries("hsqldb"))
    log = confined(BUILD / "quern", "jar", hadoops_examples(), "dbcount").stderr
    totals = re.findall(r"(?:totalPageview|sumPageview)=(\d+)", log)
    assert len(totals) == 2 and totals[0] == totals[1] != "0"
