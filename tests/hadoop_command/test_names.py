"""`quern jar` and `quern version`, and Quern under the names hadoop, hdfs, mapred and yarn."""

import os
import pty
import re

import pytest
from support import BUILD, Program, blocks, closed_address, counters, output, write

LINKS = BUILD / "hadoop" / "bin"
JOB = ("-input", "in", "-output", "out", "-mapper", "cat")
RECORD = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d,\d{3} (INFO|WARN|ERROR) [\w.]+: ")


def test_version_starts_with_hadoops(quern):
    assert quern("version").stdout.startswith("Hadoop 3.4.2\n")
    assert quern("--version").stdout.startswith("Quern ")
    for name in ("hadoop", "hdfs", "mapred"):
        assert Program(LINKS / name)("version").stdout == quern("version").stdout


@pytest.mark.parametrize(
    "program, words",
    [
        (BUILD / "quern", ["jar", "/no/such/hadoop-streaming-3.3.6.jar"]),
        (LINKS / "hadoop", ["jar", "hadoop-0.20.2-streaming.jar"]),
        (LINKS / "yarn", ["jar", "hadoop-streaming.jar"]),
        (LINKS / "mapred", ["streaming"]),
        (LINKS / "hadoop", ["streaming"]),
        (LINKS / "yarn", ["org.apache.hadoop.streaming.HadoopStreaming"]),
    ],
)
def test_a_job_logs_as_hadoops_client_does(quern, program, words):
    write("in", "b\na\n")
    log = Program(program)(*words, *JOB).stderr
    assert output() == "a\t\nb\t\n"
    assert re.search(r": Running job: job_\d+_\d{4}\n", log)
    assert ":  map 100% reduce 100%\n" in log
    assert counters(log)["Map input records"] == 2
    assert all(RECORD.match(line) or line.startswith("\t") for line in log.splitlines())


@pytest.mark.parametrize("words", ["-fs local", "-dfs local", "-D fs.default.name=local"])
def test_local_is_the_old_name_of_the_local_file_system(quern, words):
    write("in", "a\n")
    quern("streaming", *words.split(), *JOB)
    quern("streaming", *words.split(), "-input", "out", "-output", "hdfs:///out", "-mapper", "cat")
    assert quern("fs", "-cat", "hdfs:///out/part*").stdout == output() == "a\t\n"


def test_an_address_is_the_old_name_of_a_name_node(quern):
    with closed_address() as address:
        settings = (f"-Dfs.default.name={address}", f"-Ddfs.namenode.http-address={address}")
        log = quern("fs", *settings, "-ls", "/", status=1).stderr
    assert f"cannot reach HDFS for 'hdfs://{address}/'" in log


def test_a_name_nodes_address_leads_to_the_stand_in_once_the_advice_is_followed(quern, monkeypatch):
    with closed_address() as address:
        root, web = f"hdfs://{address}", f"-Ddfs.namenode.http-address={address}"
        log = quern("fs", web, "-ls", f"{root}/", status=1).stderr
        monkeypatch.setenv(*re.search(r"export (\w+)=(\S+)", log).groups())
        quern("fs", "-put", write("a", "a\n"), f"{root}/a")
        quern("fs", "-mv", "hdfs:///a", f"{root}/in")
        quern("streaming", "-fs", root, "-input", "/in", "-output", f"{root}/out", "-mapper", "cat")
        assert quern("fs", "-cat", "hdfs:///out/part*").stdout == "a\t\n"
        # A cluster that is configured is never replaced.
        assert "cannot reach HDFS" in quern("fs", web, "-ls", f"{root}/", status=1).stderr


def test_nothing_is_coloured_or_redrawn_on_a_terminal(quern):
    write("in", "a\n")
    ours, theirs = pty.openpty()
    job = ("-input", "in", "-output", "out", "-mapper", "sleep 0.4")
    assert quern.start("jar", "hadoop-streaming.jar", *job, stderr=theirs).wait() == 0
    log = os.read(ours, 1 << 16)
    os.close(ours)
    os.close(theirs)
    assert b"Running job" in log
    assert b"\x1b" not in log


def test_other_jars_and_subcommands_are_refused(quern):
    assert "does not exist" in quern("jar", "wordcount.jar", "in", "out", status=1).stderr
    assert "no jar given" in quern("jar", status=2).stderr
    for name, word in (("hadoop", "distcp"), ("hdfs", "fsck"), ("mapred", "queue")):
        assert f"'{name} {word}' is not supported" in Program(LINKS / name)(word, status=2).stderr


@pytest.mark.slow
def test_a_definition_before_a_class_is_a_system_property(java, monkeypatch):
    main = 'System.out.print(System.getProperty("my.word") + " " + String.join(" ", args));'
    source = f"public class Show {{ public static void main(String[] args) {{ {main} }} }}"
    Program("javac")(write("Show.java", source))
    monkeypatch.setenv("HADOOP_CLASSPATH", os.getcwd())
    words = ("-Dmy.word=rye", "-Dquern.threads=1", "Show", "oats")
    assert Program(LINKS / "hadoop")(*words).stdout == "rye oats"


@pytest.mark.parametrize(
    "words, message",
    [
        (["-Dx=y", "Show"], "is not supported"),
        (["-Da.b=c"], "must be followed by a class"),
        (["-Da.b=c", "fs", "-ls"], "must be followed by a class"),
        (["-Da.b=c d", "Show"], "cannot hold a space"),
    ],
)
def test_other_definitions_before_the_command_are_refused(quern, words, message):
    assert message in Program(LINKS / "hadoop")(*words, status=2).stderr


def test_config_names_the_folder_of_settings(quern, stand_in):
    hdfs = Program(LINKS / "hdfs")
    hdfs("--config", BUILD / "hadoop/etc/stand-in", "dfs", "-mkdir", "mine")
    assert len(list(stand_in.glob("user/*/mine"))) == 1


@pytest.mark.slow
def test_installed_links_lead_to_the_installed_program(quern, tmp_path):
    Program("cmake")("--install", BUILD, "--prefix", tmp_path / "usr")
    home = tmp_path / "usr/libexec/quern/hadoop"
    assert (home / "bin/hadoop").resolve() == tmp_path / "usr/bin/quern"
    assert Program(home / "bin/hadoop")("version").stdout.startswith("Hadoop")
    assert list(home.rglob("hadoop-streaming*.jar"))
    assert not (tmp_path / "usr/bin/hadoop").exists()


def test_the_manuals_script(client, monkeypatch):
    monkeypatch.setenv("HADOOP_HOME", str(LINKS.parent))
    (script,) = blocks("docs/hadoop.md", "sh")
    assert Program("sh")("-ec", script).stdout.split() == ["1", "oats", "2", "rye"]
