"""Input that is missing, odd or changing gives one whole version of each file, or an error."""

import fcntl
import gzip
import os
import signal
from pathlib import Path

import pytest
from support import output, wait_until, write

OLD = "".join(f"{number:06}\n" for number in range(20_000))
NEW = "".join(f"{number:06}\n" for number in range(20_000, 40_000))
RECURSIVE = ("-D", "mapreduce.input.fileinputformat.input.dir.recursive=true")


def run(quern, source, *options, **more):
    return quern(
        "streaming", *options, "-input", source, "-output", "out", "-mapper", "cat", **more
    )


def run_changing(quern, change, source="in", **more):
    """The first of several tasks runs `change` in the test's folder, and the others then read."""
    mapper = f"sh -c 'cat; cd {os.getcwd()}; if mkdir once 2>/dev/null; then {change}; fi'"
    settings = ("-D", "quern.threads=1", "-D", "mapreduce.job.maps=4", "-numReduceTasks", 1)
    paths = ("-input", source, "-output", "out")
    return quern("streaming", *settings, *paths, "-mapper", mapper, **more)


@pytest.mark.parametrize(
    "change, how",
    [
        ("mv new in", "replaced"),
        ("cp -p in old; touch -r in new; mv new in", "replaced"),
        ("cat new > in", "modified"),
        ("cat new new > in", "modified"),
        ("touch -r in new; cp -p new in", "modified"),
        ("printf x | dd of=in bs=1 seek=70000 conv=notrunc", "modified"),
        ("truncate -s -7 in", "truncated"),
    ],
)
def test_a_file_that_changes_between_tasks_is_an_error(quern, change, how):
    os.utime(write("in", OLD), (1, 1))
    write("new", NEW)
    assert f"/in' was {how} while" in run_changing(quern, change, status=1).stderr
    assert not Path("out").exists()


def test_a_file_that_changes_under_a_task_is_an_error(quern):
    write("in", OLD * 50)
    write("new", NEW * 60)
    mapper = f"sh -c 'read line; cd {os.getcwd()}; dd if=new of=in conv=notrunc bs=1M; cat'"
    assert "was modified" in quern.stream("-mapper", mapper, status=1).stderr


def test_a_file_in_the_stand_in_is_guarded_too(quern):
    quern("fs", "-put", write("in", OLD), "hdfs:///in")
    write("new", NEW)
    change = f"{quern.path} fs -put -f new hdfs:///in"
    assert "was replaced" in run_changing(quern, change, "hdfs:///in", status=1).stderr


@pytest.mark.parametrize("change", ["cat new >> in", "chmod 600 in", "ln in other"])
def test_a_file_that_keeps_its_planned_bytes_gives_just_those(quern, change):
    write("in", OLD)
    write("new", NEW)
    run_changing(quern, change)
    assert output().split() == OLD.split()


def test_a_line_that_was_half_written_is_read_whole(quern):
    write("in/first", OLD)
    write("in/log", "ha")
    write("new", "lf\n" + NEW)
    run_changing(quern, "cat new >> in/log")
    assert output().split() == [*OLD.split(), "half"]


def test_empty_and_compressed_files_may_grow_too(quern):
    write("in/first", OLD)
    write("in/empty", "")
    write("in/log.gz", gzip.compress(b"zipped\n"))
    run_changing(quern, "seq 3 >> in/empty; seq 3 | gzip >> in/log.gz")
    assert output().split() == [*OLD.split(), "zipped"]


@pytest.mark.parametrize(("grown", "status"), [("299", 0), ("000", 1)])
def test_of_many_small_files_only_the_newest_may_grow(quern, grown, status):
    write("in/first", OLD)
    for number in range(300):
        os.utime(write(f"in/{number:03}", "x\n"), (number, number))
    done = run_changing(quern, f"seq 3 >> in/{grown}", status=status)
    if status == 0:
        assert sorted(output().split()) == sorted([*OLD.split(), *["x"] * 300])
    else:
        assert "000' was modified while it was being read" in done.stderr


def test_a_file_whose_size_is_untrue_is_refused(quern):
    assert "that its size says" in run(quern, "/proc/meminfo", status=1).stderr


@pytest.mark.parametrize("source", ["in", "in/*", "/dev/zero"])
def test_devices_and_pipes_that_were_not_named_are_refused(quern, source):
    write("in/a", "a\n")
    os.mkfifo("in/pipe")
    assert "is a pipe, socket or device" in run(quern, source, status=1).stderr


def test_the_null_device_is_an_empty_file(quern):
    run(quern, "/dev/null")
    assert output() == ""


@pytest.mark.parametrize("target", ["unmounted", "tuesday"])
@pytest.mark.parametrize(
    "source", ["in/days", "in/days/*", "in/days/tuesday", "in/days/*/part", "in/*/tuesday/part"]
)
def test_a_link_that_cannot_be_followed_is_refused(quern, source, target):
    write("in/days/monday", "a\n")
    Path("in/days/tuesday").symlink_to(target)
    assert "in/days/tuesday" in run(quern, source, status=1).stderr


def test_links_that_the_input_does_not_select_do_not_matter(quern):
    write("in/a.txt", "a\n")
    Path("in/_loop").symlink_to("_loop")
    Path("in/.gone").symlink_to("nowhere")
    run(quern, "in")
    os.rename("out", "first")
    Path("in/loop").symlink_to("loop")
    run(quern, "in/*.txt")
    assert output() == output("first") == "a\t\n"


def test_with_checks_off_a_broken_link_is_passed_over(quern):
    write("in/a", "a\n")
    Path("in/b").symlink_to("nowhere")
    run(quern, "in", "-D", "quern.checks=warn")
    assert output() == "a\t\n"


def test_many_folders_that_are_listed_at_once_keep_their_order(quern):
    names = [f"in/{top:03}/{name}" for top in range(130) for name in ("a/deep", "b")]
    for name in names:
        write(name, f"key\t{name}\n")
    write("in/007/_hidden/a", "key\tunread\n")
    inputs = ",".join(["in/1*", *(f"in/{top:03}" for top in range(100))])
    mapper = ("-mapper", "org.apache.hadoop.mapred.lib.IdentityMapper")
    job = (*RECURSIVE, *mapper, "-inputformat", "KeyValueTextInputFormat")
    quern("streaming", *job, "-input", inputs, "-output", "out")
    assert output().split()[1::2] == names[200:] + names[:200]


def test_a_loop_of_links_is_named(quern):
    write("in/deep/a", "a\n")
    Path("in/deep/up").symlink_to("..")
    assert "in/deep/up' leads back to" in run(quern, "in", *RECURSIVE, status=1).stderr


def test_two_links_to_one_folder_are_no_loop(quern):
    write("target/a", "a\n")
    os.mkdir("in")
    for name in ("one", "two"):
        Path("in", name).symlink_to("../target")
    run(quern, "in", *RECURSIVE)
    assert output() == "a\t\n" * 2


def test_drafts_are_not_input(quern):
    for folder in ("whole", ".half.0123._COPYING_", ".quern-0123-job_1_0001"):
        write(f"in/{folder}/part", "a\n")
    run(quern, "in/*/part")
    assert output() == "a\t\n"
    os.rename("out", "first")
    write("in/whole/more._COPYING_", "a")
    assert "an unfinished copy" in run(quern, "in/whole", status=1).stderr


def test_a_file_that_a_server_has_leased_is_waited_for(quern):
    write("in", "a\n")
    asked = []
    earlier = signal.signal(signal.SIGIO, lambda *_: asked.append(True))
    try:
        with open("in", "r+") as leased:
            fcntl.fcntl(leased, fcntl.F_SETLEASE, fcntl.F_WRLCK)
            job = quern.start("streaming", "-input", "in", "-output", "out", "-mapper", "cat")
            wait_until(lambda: asked)
        log = job.communicate()[1]
    finally:
        signal.signal(signal.SIGIO, earlier)
    assert job.returncode == 0, log
    assert output() == "a\t\n"
