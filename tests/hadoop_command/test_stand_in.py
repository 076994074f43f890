"""hdfs:/// with no cluster."""

import os
from pathlib import Path

import pytest
from support import closed_address, write


def site(monkeypatch, **settings):
    properties = "".join(
        f"<property><name>{name}</name><value>{value}</value></property>"
        for name, value in settings.items()
    )
    write("conf/core-site.xml", f"<configuration>{properties}</configuration>")
    monkeypatch.setenv("HADOOP_CONF_DIR", os.path.abspath("conf"))


def test_a_job_reads_writes_and_caches_from_it(quern, fs, stand_in):
    fs("-put", "-", "hdfs:///in/a", input="line\n")
    fs("-put", "-", "hdfs:///side", input="side\n")
    mapper = "sh -c 'cat - side; echo $mapreduce_map_input_file'"
    quern(
        "streaming",
        "-files",
        "hdfs:///side",
        "-input",
        "hdfs:///in",
        "-output",
        "hdfs:///out",
        "-mapper",
        mapper,
    )
    assert (stand_in / "out/part-00000").read_text() == "hdfs:///in/a\t\nline\t\nside\t\n"


def test_the_setting_moves_it_also_for_commands_in_tasks(quern, fs, stand_in):
    elsewhere = ("-D", f"quern.hdfs.dir={os.path.abspath('elsewhere')}")
    fs(*elsewhere, "-put", "-", "hdfs:///a", input="found\n")
    assert Path("elsewhere/a").read_text() == "found\n"
    write("in", "")
    quern.stream(*elsewhere, "-mapper", f"{quern.path} fs -cat hdfs:///a")
    assert Path("out/part-00000").read_text() == "found\t\n"
    assert not stand_in.exists()


@pytest.mark.parametrize("path", ["hdfs:///../../x", "hdfs:///tmp/../../x", "hdfs:/../x"])
def test_dots_stop_at_its_root(fs, stand_in, path):
    fs("-touchz", path)
    assert [*stand_in.parent.parent.rglob("x")] == [stand_in / "x"]


def test_links_and_patterns_do_not_lead_out(fs, stand_in, tmp_path):
    write("outside/file", "kept\n")
    fs("-mkdir", "hdfs:///folder")
    write(stand_in.parent / "beside", "kept\n")
    (stand_in / "folder/link").symlink_to(tmp_path / "outside")
    for command in (["-cat"], ["-rm"], ["-chmod", "600"], ["-put", "-f", "-"]):
        assert "leads out of" in fs(*command, "hdfs:///folder/link/file", input="", status=1).stderr
    assert fs("-ls", "-R", "hdfs:///folder").stdout == ""
    fs("-cat", "hdfs:///{../beside,a/../../beside}", r"hdfs:///\.\./beside", status=1)
    fs("-rm", "-r", "hdfs:///folder")
    assert Path("outside/file").read_text() == "kept\n"


def test_a_cluster_that_is_down_is_an_error(fs, stand_in, monkeypatch):
    with closed_address() as address:
        site(
            monkeypatch,
            **{"fs.defaultFS": f"hdfs://{address}", "dfs.namenode.http-address": address},
        )
        error = fs("-mkdir", "hdfs:///x", status=1).stderr
    assert address in error
    assert "No such file" not in error
    assert not stand_in.exists()


def test_a_cluster_that_is_only_half_configured_is_an_error(fs, stand_in, monkeypatch):
    site(monkeypatch, **{"mapreduce.framework.name": "yarn"})
    fs("-jt", "local", "-mkdir", "hdfs:///x", status=1)
    monkeypatch.setenv("HADOOP_CONF_DIR", "misspelt")
    assert "HADOOP_CONF_DIR is 'misspelt'" in fs("-mkdir", "hdfs:///x", status=1).stderr
    assert not stand_in.exists()
