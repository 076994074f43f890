"""mrjob from PyPI, unpatched, with Quern as its `hadoop`."""

import json
import shutil
import sys

import pytest
from support import BUILD, Program, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("client")]
python = Program(sys.executable)
TEXT = "the tea the\nan ant an\n\nthe end\n"
COMMONEST = {"t": [3, "the"], "a": [2, "an"], "e": [1, "end"]}


def run(job, *args, **options):
    return python(f"{job}.py", "-r", "hadoop", "--no-conf", *args, **options)


def results(text):
    return dict(map(json.loads, line.split("\t")) for line in text.splitlines())


def test_two_steps_with_a_combiner_and_counters(stand_in):
    write("text", TEXT)
    program = """
import sys
from commonest_words import CommonestWords
job = CommonestWords(["-r", "hadoop", "--no-conf", "text"])
job.set_up_logging()
with job.make_runner() as runner:
    runner.run()
    sys.stdout.buffer.writelines(runner.cat_output())
    assert [step["text"] for step in runner.counters()] == [{"lines": 4}, {"initials": 3}]
"""
    done = python("-c", program)
    assert results(done.stdout) == COMMONEST
    for line in (
        "Using Hadoop version 3.4.2",
        "\t\tlines=4",
        "\t\tinitials=3",
        "map 100% reduce 100%",
    ):
        assert line in done.stderr
    assert "Combine input records=8" in done.stderr
    assert "\x1b" not in done.stderr
    assert not list(stand_in.glob("user/*/tmp/mrjob/*"))


def test_sort_values_through_quern_by_its_own_name(fs, monkeypatch):
    monkeypatch.setenv("PATH", f"{BUILD}:{sys.prefix}/bin:/usr/bin:/bin")
    fs("-put", "-", "hdfs:///in", input="x c\ny b\nx a\nz z\ny a\nx b\n")
    through_quern = ("--hadoop-bin", "quern", "--hadoop-streaming-jar", "hadoop-streaming.jar")
    run(
        "sorted_values", *through_quern, "-D", "mapreduce.job.reduces=2", "hdfs:///in", "-o", "/out"
    )
    assert results(fs("-cat", "hdfs:///out/part-*").stdout) == {"x": "abc", "y": "ab", "z": "z"}


def test_files_archives_and_setup():
    write("plain.txt", "plain")
    write("tree/inner.txt", "inner")
    write("tree/packed.py", "WORD = 'imported'")
    shutil.make_archive("code", "gztar", "tree")
    shutil.make_archive("data", "zip", "tree")
    done = run(
        "side_files",
        *("--files", "plain.txt", "--archives", "data.zip#zipped", "--dirs", "tree#folder"),
        *("--setup", "export PYTHONPATH=$PYTHONPATH:code.tar.gz#/"),
        *("--setup", "echo set up > made-by-setup", "--cmdenv", "GREETING=hello there"),
        input="line\n",
    )
    found = ["plain", "inner", "inner", "set up", "imported", "hello there"]
    assert results(done.stdout) == {"line": found}


def test_mapper_raw_fetches_whole_files_from_inside_its_tasks():
    write("a.bin", b"\x00\n\xff")
    write("b.bin", b"\r\n")
    done = run("whole_files", "a.bin", "b.bin")
    assert results(done.stdout) == {"a.bin": "000aff", "b.bin": "0d0a"}


def test_a_traceback_is_the_probable_cause():
    done = run("failing", input="1\n0\n", status=1)
    cause = done.stderr.partition("Probable cause of failure:")[2]
    assert "subprocess failed with code 1" in cause
    assert "Traceback (most recent call last)" in cause
    assert "yield line, 1 / int(line)" in cause
    assert "ZeroDivisionError: division by zero" in cause


@pytest.mark.cluster
def test_with_the_files_on_a_real_hdfs(cluster, stand_in):
    cluster.put("text", TEXT)
    places = (
        cluster.uri("text"),
        "-o",
        cluster.uri("out"),
        "--hadoop-tmp-dir",
        cluster.path("tmp"),
    )
    run("commonest_words", "-D", "mapreduce.framework.name=local", *places)
    assert results(b"".join(cluster.parts().values()).decode()) == COMMONEST
    assert not stand_in.exists()
