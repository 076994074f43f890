"""A job replaces an earlier output only when asked to, and never loses finished work."""

import os
import re
import signal
import struct
from pathlib import Path

import pytest
from hadoop import LOCAL
from java_support import hadoops_examples
from support import output, wait_until, write

REPLACE = "-Dquern.output.exists=replace"


@pytest.fixture
def earlier(quern):
    """An earlier job has written `out`, with two parts, and the input has changed since."""
    write("in", "old\n")
    quern.stream("-mapper", "cat", "-numReduceTasks", 2)
    write("in", "new\n")


def test_the_error_for_an_existing_output_names_a_setting_that_mends_it(quern, earlier):
    log = quern.stream("-mapper", "cat", status=1).stderr
    assert "already exists" in log and output() == "old\t\n"
    os.chmod("out", 0o750)
    quern.stream("-mapper", "cat", *re.search(r"-D \S+", log)[0].split())
    assert output() == "new\t\n" and os.stat("out").st_mode & 0o007 == 0
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-00000"]
    assert sorted(os.listdir()) == ["in", "out"]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs another group")
@pytest.mark.parametrize(("old", "new"), [(0o750, 0o700), (0o705, 0o700), (0o775, 0o755)])
def test_the_rights_of_the_earlier_outputs_group_do_not_pass_to_another(quern, earlier, old, new):
    os.chown("out", -1, 54322)
    os.chmod("out", old)
    quern.stream("-mapper", "cat", REPLACE, umask=0o022)
    assert output() == "new\t\n" and os.stat("out").st_mode & 0o777 == new


def test_the_work_in_progress_is_no_more_open_than_the_earlier_output(quern, earlier):
    os.chmod("out", 0o700)
    mapper = f"sh -c 'cat >/dev/null; stat -c %a {os.getcwd()}/.quern-*'"
    quern.stream("-mapper", mapper, REPLACE, umask=0o022)
    assert output() == "700\t\n"


def test_a_user_whom_the_earlier_outputs_access_list_shut_out_stays_out(quern, earlier):
    # Linux's form of user::rwx, user:54321:---, group::r-x, mask::r-x, other::r-x.
    entries = (1, 7, -1), (2, 0, 54321), (4, 5, -1), (16, 5, -1), (32, 5, -1)
    packed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    try:
        os.setxattr("out", "system.posix_acl_access", packed)
    except OSError:
        pytest.skip("needs access control lists")
    quern.stream("-mapper", "cat", REPLACE, umask=0o022)
    assert output() == "new\t\n" and os.stat("out").st_mode & 0o777 == 0o700


def test_a_first_run_needs_nothing_to_replace_and_a_bad_value_is_refused(quern):
    write("in", "new\n")
    log = quern.stream("-mapper", "cat", "-Dquern.output.exists=overwrite", status=1).stderr
    assert "fail or replace" in log
    quern.stream("-mapper", "cat", REPLACE)
    assert output() == "new\t\n"


def test_the_earlier_output_stays_while_the_job_runs_and_if_it_fails_or_is_killed(quern, earlier):
    quern.stream("-mapper", "false", REPLACE, status=1)
    assert output() == "old\t\n"
    mapper = f"sh -c 'cat; touch {Path('started').resolve()}; sleep 1000'"
    job = quern.start("streaming", REPLACE, "-input", "in", "-output", "out", "-mapper", mapper)
    wait_until(Path("started").exists)
    job.send_signal(signal.SIGKILL)
    job.communicate()
    assert output() == "old\t\n"
    quern.stream("-mapper", "cat", REPLACE)
    assert output() == "new\t\n" and sorted(os.listdir()) == ["in", "out", "started"]


@pytest.mark.parametrize(
    ("make", "reason"),
    [
        (lambda: write("out/thesis.tex", "x"), "no _SUCCESS"),
        (lambda: write("out/part-00000", "x"), "no _SUCCESS"),
        (lambda: write("out", "x"), "not a folder"),
        (lambda: os.symlink(write("real/_SUCCESS", "").parent, "out"), "symbolic link"),
    ],
)
def test_what_no_job_wrote_is_not_replaced(quern, make, reason):
    write("in", "new\n")
    make()
    before = sorted(Path().rglob("*"))
    assert "replace" not in quern.stream("-mapper", "cat", status=1).stderr.split("exists;")[1]
    log = quern.stream("-mapper", "cat", REPLACE, status=1).stderr
    assert reason in log and "Running job" not in log and sorted(Path().rglob("*")) == before


def test_a_job_that_writes_no_mark_replaces_only_part_files(quern):
    write("in", "new\n")
    job = ("-mapper", "cat", REPLACE, "-Dmapreduce.fileoutputcommitter.marksuccessfuljobs=false")
    quern.stream(*job)
    quern.stream(*job)
    write("out/part-list.txt", "mine")
    assert "more than a job's part files" in quern.stream(*job, status=1).stderr


@pytest.mark.parametrize(
    "reads",
    [
        ("-input", "out"),
        ("-input", "o*/part-00001"),
        ("-input", "link-to-folder"),
        ("-input", "link-to-part"),
        ("-input", "link-to-folder/link-to-input"),
        ("-input", ".", "-Dmapreduce.input.fileinputformat.input.dir.recursive=true"),
        ("-input", "in", "-files", "link-to-part#table"),
    ],
)
def test_an_output_that_the_job_reads_is_not_replaced(quern, earlier, reads):
    os.symlink("out", "link-to-folder")
    os.symlink("out/part-00000", "link-to-part")
    os.symlink("../in", "out/link-to-input")
    log = quern("streaming", REPLACE, *reads, "-output", "out", "-mapper", "cat", status=1).stderr
    assert "holds the job's" in log and output() == "old\t\n"


def test_replacing_on_the_stand_in_for_hdfs(quern):
    job = ("streaming", REPLACE, "-output", "hdfs:///out", "-mapper", "cat", "-input")
    for text in ("old", "new"):
        quern(*job, write("in", text))
    assert quern("fs", "-cat", "hdfs:///out/*").stdout == "new\t\n"
    assert "holds the job's input" in quern(*job, "hdfs:///out", status=1).stderr


@pytest.mark.parametrize("options", [(), (REPLACE,)])
def test_a_finished_output_whose_name_is_taken_is_kept(quern, options):
    write("in", "new\n")
    mapper = f"sh -c 'mkdir -p {Path('out/mine').resolve()}; cat'"
    log = quern.stream("-mapper", mapper, *options, status=1).stderr
    kept = Path(re.search("is kept in '(.*)'", log)[1])
    quern("streaming", "-input", "in", "-output", "other", "-mapper", "cat")
    assert output(kept) == "new\t\n" and (kept / "_SUCCESS").exists()
    assert os.listdir("out") == ["mine"]


def test_folders_of_one_name_from_several_tasks_merge(quern):
    for number in range(20):
        write(f"in/{number}", "x\n")
    folder = "${mapreduce_task_output_dir#file:}/a/b"
    mapper = f"sh -c 'mkdir -p {folder}; cat > {folder}/$mapreduce_task_partition'"
    quern.stream("-mapper", mapper, "-numReduceTasks", 0)
    assert sorted(map(int, os.listdir("out/a/b"))) == list(range(20))
    assert {name for name in os.listdir("out") if "part-" not in name} == {"a", "_SUCCESS"}


@pytest.mark.slow
def test_a_java_job_replaces_its_output(java):
    job = ("jar", hadoops_examples(), "wordcount")
    java(*job, write("in", "old\n"), "out")
    write("in", "new\n")
    assert "quern.output.exists=replace" in java(*job, "in", "out", status=255).stderr
    assert "holds the job's input" in java(*job, REPLACE, "out", "out", status=1).stderr
    assert output() == "old\t1\n"
    java(*job, REPLACE, "in", "out")
    assert output() == "new\t1\n" and sorted(os.listdir()) == ["in", "out"]
    assert sorted(os.listdir("out")) == ["_SUCCESS", "part-r-00000"]


@pytest.mark.cluster
@pytest.mark.parametrize("where", [LOCAL, ()], ids=["local", "yarn"])
def test_replacing_on_hdfs(quern, cluster, where):
    cluster.put("out/_SUCCESS", "")
    cluster.put("out/part-00007", "old\n")
    job = ("streaming", *where, REPLACE, "-output", cluster.path("out"), "-mapper", "cat", "-input")
    other_name = f"webhdfs://master:9870{cluster.path('out/part-00007')}"
    assert "holds the job's input" in quern(*job, other_name, status=1).stderr
    quern(*job, cluster.put("in", "new\n"), timeout=600)
    assert cluster.parts() == {"part-00000": b"new\t\n"} and cluster.list() == ["in", "out"]


@pytest.mark.cluster
def test_a_java_job_replaces_its_output_on_hdfs(java, cluster):
    cluster.put("out/_SUCCESS", "")
    cluster.put("out/part-00007", "old\n")
    cluster.put("in", "new\n")
    words = ("-Dmapreduce.framework.name=local", REPLACE, cluster.uri("in"), cluster.uri("out"))
    java("jar", hadoops_examples(), "wordcount", *words, timeout=600)
    assert cluster.read("out/part-r-00000") == b"new\t1\n" and cluster.list() == ["in", "out"]
    assert cluster.list("out") == ["_SUCCESS", "part-r-00000"]
