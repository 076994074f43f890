"""What `quern streaming` makes of its options and settings, good and bad."""

import os
import pty
import re
import select
from pathlib import Path

import pytest
from support import counters, output, parts, write

KEY_FIELDS = (
    "mapreduce.job.output.key.comparator.class=org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
)


@pytest.fixture(autouse=True)
def some_input(quern):
    write("in", "b\t1\na\t2\n")


def test_options_come_in_any_order_and_repeats_add_up(quern):
    write("one", "1"), write("two", "2")
    quern.stream(
        "-mapper", "cat one two", "-files", "one", "-D", "mapred.reduce.tasks=0", "-files", "two"
    )
    assert output() == "12\t\n"


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["-maper", "cat"], 2, "unknown option '-maper'; did you mean -mapper?"),
        (["-mapper", "sort", "in"], 2, "put quotes around a command"),
        (["-mapper"], 2, "-mapper needs a value"),
        (["-mapper", " "], 2, "-mapper has an empty command"),
        (["-cmdenv", "PLAIN"], 2, "NAME=VALUE, not 'PLAIN'"),
        (["-numReduceTasks", "many"], 1, "mapreduce.job.reduces.*'many'"),
        (["-numReduceTasks", "-1"], 1, "mapreduce.job.reduces.*'-1'"),
        (["-D", "quern.memory=lots"], 1, "quern.memory.*'lots'"),
        (["-D", "quern.threads=0"], 1, "quern.threads.*'0'"),
        (["-D", "mapreduce.framework.name=spark"], 1, "'spark', but must be local or yarn"),
        (
            ["-mapper", "cat", "-D", KEY_FIELDS, "-D", "mapred.text.key.comparator.options=-k0"],
            1,
            "'-k0'",
        ),
        (["-mapper", "com.example.MyMapper"], 1, "no native version.*IdentityMapper"),
        (["-partitioner", "com.example.Mine"], 1, "no native version.*KeyFieldBasedPartitioner"),
    ],
)
def test_a_bad_command_line_says_what_is_wrong(quern, words, status, message):
    assert re.search(message, quern.stream(*words, status=status).stderr)
    assert os.listdir() == ["in"]


def test_a_control_character_can_be_a_separator(quern):
    write("in", "b\x011\na\x012\n")
    quern.stream("-D", "stream.map.output.field.separator=\x01", "-mapper", "cat")
    assert output() == "a\t2\nb\t1\n"


def test_key_fields_take_long_separators_and_compare_numbers_by_value(quern):
    write("in", "a::7.50::z\nb::007.5::y\nc::-0::x\nd::abc::w\n")
    quern.stream(
        *("-D", KEY_FIELDS, "-D", "map.output.key.field.separator=::"),
        *("-D", "mapred.text.key.comparator.options=-k2,2n -k3,3", "-mapper", "cat"),
    )
    assert [line[0] for line in output().splitlines()] == list("dcba")


def test_variables_keep_their_spaces_and_may_build_on_others(quern):
    quern.stream(
        *("-cmdenv", "A=two words", "-D", "mapreduce.map.env=B=$HOME/b,C=c"),
        *("-mapper", "sh -c 'echo $A,$B,$C'"),
    )
    assert output() == f"two words,{os.environ['HOME']}/b,c\t\n"


@pytest.mark.parametrize(
    "command", ["sh bin/up", "bin/up", "sh -c 'sh bin/up | cat'", "sh ../{}/bin/up"]
)
def test_an_unshipped_file_is_found_with_a_warning(quern, command):
    write("bin/up", "#!/bin/sh\ntr a-z A-Z\n", executable=True)
    log = quern.stream("-mapper", command.format(Path.cwd().name)).stderr
    assert output() == "A\t2\nB\t1\n"
    assert log.count("a cluster needs -files") == 1


def test_a_reducer_with_no_records_keeps_its_output(quern):
    quern.stream("-mapper", "sh -c 'cat >/dev/null'", "-reducer", "wc -l")
    assert output() == "0\t\n"


def test_files_in_the_task_output_folder_join_the_output(quern):
    script = 'd=${mapreduce_task_output_dir#file:}; mkdir -p "$d/extra"; cat >"$d/extra/copy"'
    quern(
        "streaming",
        "-input",
        "in",
        "-output",
        "a/b/out",
        "-mapper",
        f"sh -c '{script}'",
    )
    assert Path("a/b/out/extra/copy").read_text() == "b\t1\na\t2\n"
    assert sorted(os.listdir("a/b/out")) == ["_SUCCESS", "extra", "part-00000"]


@pytest.mark.parametrize("first", ["", "mkdir work; cd work; "])
def test_files_for_a_task_output_folder_taken_as_a_path_are_not_lost_in_silence(quern, first):
    script = first + 'd=$mapreduce_task_output_dir; mkdir -p "$d"; cat >"$d/copy"'
    log = quern.stream("-mapper", f"sh -c '{script}'", status=1).stderr
    assert "${mapreduce_task_output_dir#file:}" in log and not Path("out").exists()


def test_bytes_that_are_not_utf8_choose_the_partition_that_java_chooses(quern):
    wanted = {b"abc\xe2\x82": 4, b"a\xe9\xa0b": 4, b"a\xf0\x9f\x98": 6, b"a\xed\xa0\x80": 6}
    write("in", b"".join(key + b"\n" for key in wanted))
    quern.stream(
        *("-mapper", "cat", "-numReduceTasks", "7", "-partitioner", "KeyFieldBasedPartitioner"),
        *("-D", "mapreduce.partition.keypartitioner.options=-k1,1"),
    )
    assert all(key + b"\t" in parts()[f"part-0000{part}"] for key, part in wanted.items())


def test_counters_are_in_hadoops_layout(quern):
    log = quern.stream("-mapper", "cat", "-reducer", "cat").stderr
    assert "\n\tMap-Reduce Framework\n\t\tMap input records=2\n\t\tMap output records=2\n" in log
    assert counters(log)["Map output bytes"] == 8
    assert counters(log)["Bytes Written"] == len(parts()["part-00000"])
    assert "\r" not in log and "\x1b" not in log


def waiting_mapper():
    """Copies its input, and ends once the file `go` is there."""
    return f"sh -c 'cat; until [ -e {Path.cwd()}/go ]; do sleep 0.01; done'"


def test_a_terminal_gets_one_line_of_progress(quern, monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    ours, theirs = pty.openpty()
    job = "-input in -output out -mapper".split()
    process = quern.start("streaming", *job, waiting_mapper(), stderr=theirs)
    shown = ""
    while not re.search(r"\r\x1b\[Kmap +\d+%  \d.*B/s  \d.* left", shown):
        assert select.select([ours], [], [], 60)[0], shown
        shown += os.read(ours, 1 << 16).decode()
    Path("go").touch()
    assert process.wait() == 0
    assert "% reduce" not in shown + os.read(ours, 1 << 16).decode()


@pytest.mark.slow
def test_a_log_that_shows_progress_ends_with_all_of_it(quern):
    job = "-input in -output out -reducer cat -mapper".split()
    process = quern.start("streaming", *job, waiting_mapper())
    assert next(line for line in process.stderr if line.startswith(" map ")).endswith(
        "% reduce 0%\n"
    )
    Path("go").touch()
    assert " map 100% reduce 100%\n" in process.stderr.read()
    assert process.wait() == 0
