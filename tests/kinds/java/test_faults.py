"""What goes wrong in a Java job is told in the user's terms, and leaves nothing behind."""

import gzip
import json
import os
import signal
from pathlib import Path

import pytest
from java_support import jobs_jar
from support import is_running, output, wait_until, write

pytestmark = pytest.mark.slow
ONCE = ("-Dmapreduce.map.maxattempts=1", "-Dmapreduce.reduce.maxattempts=1")


@pytest.fixture
def failure(java):
    """Runs a job that must fail and leave no trace, and returns its log."""
    write("in/a", "1\n2\n")
    write("in/b", "3\n4\nfive\n6\n")

    def run(*words):
        before = sorted(os.listdir())
        log = java("jar", jobs_jar(), "Faults", *ONCE, *words, status=7).stderr
        assert sorted(os.listdir()) == before
        return log

    return run


def test_an_exception_is_told_with_its_place_and_the_tools_apply(java, failure):
    log = failure("parse")
    told = log[log.rindex("the mapper threw") :].splitlines()
    assert told[0].endswith('NumberFormatException: For input string: "five"')
    assert told[1].strip().startswith("at Faults$Parses.map(Faults.java:")
    assert f"record 3 of its split, at byte 4 of {Path('in/b').resolve()}" in log
    assert "2 map tasks for" in log and "quern replay job_" in log
    assert "failed" in java("jobs").stdout and "parse" in java("jobs").stdout
    assert "saw five" in java("logs").stdout
    java("report", "-o", "report.html")
    assert "NumberFormatException" in Path("report.html").read_text()
    assert java("replay", status=1).stdout == "n\t3\nn\t4\n"
    assert java("replay", "--bisect").stdout.endswith("in/b:3: five\n")
    write("in/b", "3\n4\n5555\n6\n")
    assert java("replay", "r0").stdout == "n\t1,2,3,4,5555,6\n"
    assert not os.path.exists("out")


def test_a_reducer_names_its_key_once_and_is_bisected(java, failure):
    write("in/c", "seven\n")
    log = failure("oneKey")
    assert log.count("IllegalStateException: sour") == log.count("Key: 'five'") == 1
    attempts = json.loads(java("jobs", "job", "--json").stdout)["attempts"]
    assert all(attempt["peak_memory_bytes"] > 20 << 20 for attempt in attempts)
    assert java("replay", "--bisect").stdout == "five\n"


@pytest.mark.parametrize(
    ("words", "told"),
    [
        ("-Dfault=class misbehave", "ClassNotFoundException: org.h2.Driver|-libjars"),
        ("-Dfault=file misbehave", "ship 'unshipped.txt' there with -files"),
        (
            "-Dfault=memory -Dmapreduce.map.java.opts=-Xmx64m misbehave",
            "OutOfMemoryError|-Xmx in mapreduce.map.java.opts",
        ),
        (
            "-Dfault=exit misbehaveWithJavasWriter",
            "exited with code 0|System.exit|Misbehaves.report",
        ),
        (
            "-Dfault=hang -Dmapreduce.task.timeout=6000 misbehave",
            "mapreduce.task.timeout|Misbehaves.report",
        ),
        ("-Dmapreduce.map.java.opts=-XX:+Nonsense parse", "as it started|mapreduce.map.java.opts"),
        ("-Dquern.memory=8m swallowedCombiner", "the combiner threw|Faults$Throws.reduce"),
        ("swallowedMismatch", "Type mismatch in key|setMapOutputKeyClass"),
        ("reducer", "the reducer threw java.lang.IllegalStateException: no"),
        ("-Dmapreduce.job.map.output.collector.class=Own parse", "collector.class is Own"),
        ("-Dquern.memroy=1g parse", "did you mean quern.memory"),
    ],
)
def test_a_failure_names_its_cause_and_the_way_out(failure, words, told):
    write("unshipped.txt", "")
    log = failure(*words.split())
    assert [part for part in told.split("|") if part not in log] == [], log


def test_compressed_input_under_a_plain_name_is_not_read_as_text(failure):
    write("in/a", gzip.compress(b"1\n"))
    assert "gzip" in failure("parse")


def test_a_file_that_a_java_format_reads_may_grow_but_not_be_rewritten(java, failure):
    assert "in/b' was modified" in failure("-Dfault=rewrite", "misbehaveWithJavasReader")
    java("jar", jobs_jar(), "Faults", "-Dfault=append", "misbehaveWithJavasReader")
    assert sorted(output("out/misbehaveWithJavasReader").split()) == ["changed", "fine"]


def test_a_task_whose_jvm_dies_is_tried_again_and_counts_once(java, failure):
    java("jar", jobs_jar(), "Faults", "-Dfault=once", "misbehave")
    assert output("out/misbehave") == "attempt\t1\nagain\nfine\n"


def test_a_task_that_reports_progress_does_not_time_out(java, failure):
    java("jar", jobs_jar(), "Faults", "-Dfault=slow", "-Dmapreduce.task.timeout=6000", "misbehave")
    assert output("out/misbehave") == "late\nfine\n"


def test_a_killed_job_leaves_nothing_and_the_next_one_runs(java, failure, private_home):
    options = ("-Dfault=hang", f"-Dfault.note={private_home}/note")
    write("in/b", "3\n")
    assert java("jar", jobs_jar(), "Faults", *options, "kill", "parse").stdout == "false KILLED\n"
    assert os.listdir("out") == ["parse"]
    assert "killed" in java("jobs").stdout


def test_a_failed_job_removes_no_folder_that_it_did_not_make(java, failure):
    # On a file system that is not Quern's own, Hadoop's committer works in the output folder.
    foreign = "-Dfs.file.impl=Faults$ForeignFiles"
    java("jar", jobs_jar(), "Faults", *ONCE, foreign, "reducer", status=7)
    java("jar", jobs_jar(), "Faults", *ONCE, foreign, "-Dfault=hang", "overtaken", status=7)
    assert not os.path.exists("out/reducer") and os.listdir("out/overtaken") == ["kept"]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
@pytest.mark.parametrize("whole_group", [False, True])
def test_no_jvm_and_no_output_outlive_a_killed_program(
    java, failure, private_home, how, whole_group
):
    note = private_home / "note"
    words = ("-Dfault=hang", f"-Dfault.note={note}", "misbehave")
    driver = java.start("jar", jobs_jar(), "Faults", *words, start_new_session=True)
    wait_until(lambda: note.exists() and note.read_text().endswith("\n"), seconds=60)
    assert not os.path.exists("out")
    (os.killpg if whole_group else os.kill)(driver.pid, how)
    driver.communicate(timeout=30)  # The engine holds standard error until it has cleaned up.
    assert driver.returncode != 0
    wait_until(lambda: not is_running(int(note.read_text())))
    assert not os.path.exists("out")
    if not (whole_group and how == signal.SIGKILL):
        assert os.listdir() == ["in"]
        assert not list(private_home.glob("xdg_cache_home/quern/quern1/jobs/*"))
