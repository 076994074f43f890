"""Luigi from PyPI, unpatched, with Quern as its `hadoop`."""

import sys

import pytest
from support import BUILD, Program, write

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("client")]
python = Program(sys.executable)


@pytest.fixture(autouse=True)
def settings(client, monkeypatch):
    write("luigi.cfg", "[hadoop]\ncommand = quern\nstreaming-jar = hadoop-streaming.jar\n")
    monkeypatch.setenv("HADOOP_CONF_DIR", str(BUILD / "hadoop/etc/stand-in"))


def test_two_chained_jobs_on_hdfs_targets(fs, stand_in):
    fs("-put", "-", "/data/text", input="b a b\nc a b\nd\n")
    chain = ("-m", "luigi", "--module", "luigi_chain", "WordsByCount", "--root", "/data")
    log = python(*chain, "--local-scheduler").stderr
    assert "2 ran successfully" in log, log
    assert fs("-cat", "/data/by-count/part-*").stdout == "1\tc d\n2\ta\n3\tb\n"
    assert sorted(path.name for path in (stand_in / "data").iterdir()) == [
        "by-count",
        "counts",
        "text",
    ]
    assert "Did not run any tasks" in python(*chain, "--local-scheduler").stderr


def test_hdfs_targets_are_written_listed_read_and_removed():
    program = """
from luigi.contrib import hdfs
target = hdfs.HdfsTarget("/new/folder/two words")
with target.open("w") as out:
    out.write("hello\\n")
with target.open("r") as back:
    print(back.read(), list(hdfs.listdir("/new", include_size=True, include_type=True)))
target.move("/elsewhere/file")
moved = hdfs.HdfsTarget("/elsewhere/file")
print(target.exists(), moved.exists(), moved.fs.count("/elsewhere")["content_size"])
moved.remove()
print(moved.exists())
"""
    assert (
        python("-c", program).stdout == "hello\n [('/new/folder', 0, 'd')]\nFalse True 6\nFalse\n"
    )
