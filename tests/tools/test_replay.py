"""`quern replay`: a failed task again, kept for a debugger, or bisected."""

import gzip
import os
import shlex
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from cache_support import leftovers, make_tar
from support import BUILD, Program, write

MAPPER = """\
#!/usr/bin/env python3
import os, sys
factor = int(open("kit/factor").read()) * int(os.environ["INHERITED"])
for line in sys.stdin:
    name, amount = line.split()
    print(name + os.environ["my_suffix"], int(amount) * factor, sep="\\t", flush=True)
"""
FAIL_AT_BAD = 'awk \'/bad/ { print "cannot take line " NR > "/dev/stderr"; exit 3 } 1\''


@pytest.fixture
def failed_job(quern, monkeypatch):
    """The log of a job whose second map fails at its second line."""
    write("in/a", "a 1\n" * 5)
    write("in/b", "b 2\nc oops\nd 3\n")
    write("map.py", MAPPER)
    make_tar("kit.tar", {"factor": b"5"})
    options = (
        "-files",
        "*.py",
        "-archives",
        "kit.tar#kit",
        "-D",
        "my.suffix=!",
        "-mapper",
        "map.py",
    )
    monkeypatch.setenv("INHERITED", "10")
    return quern.stream(*options, status=1).stderr


def run_kept(*words, **options):
    return subprocess.run(["kept/run.sh", *words], capture_output=True, text=True, **options)


def test_a_failure_ends_with_the_command_that_replays_it_from_anywhere(quern, failed_job):
    program, *words = shlex.split(failed_job.splitlines()[-1].split("again: ")[1])
    assert (program, words[0], words[-1]) == ("quern", "replay", "m_000001")
    result = quern(*words, cwd="/", status=1)
    assert result.stdout == "b!\t100\n"
    assert result.stderr.count("ValueError") == 1 and "exited with code 1" in result.stderr
    assert not Path("out").exists() and leftovers() == []
    assert len(quern("jobs").stdout.splitlines()) == 2


def test_a_fixed_script_and_changed_settings_take_effect(quern, failed_job):
    write("map.py", MAPPER.replace("int(amount)", "len(amount)"))
    assert quern("replay", "-D", "my.suffix=?").stdout == "b?\t50\nc?\t200\nd?\t50\n"
    assert quern("replay", "m0").stdout == "a!\t50\n" * 5


def test_the_command_names_another_folder_of_records(quern):
    write("in", "x\n")
    log = quern.stream("-D", "quern.state.dir=my state", "-mapper", "false", status=1).stderr
    words = shlex.split(log.split("again: quern ")[1])
    assert "'false' exited with code 1" in quern(*words, status=1).stderr


def test_what_is_kept_runs_without_quern_and_stops_in_the_debugger(quern, failed_job):
    quern("replay", "--keep", "kept", status=1)
    quern("cache", "clean", "--all")
    assert Path("kept/input").read_text() == "b 2\nc oops\nd 3\n"
    assert sorted(os.listdir("kept")) == ["input", "run.sh", "task"]
    result = run_kept()
    assert (result.returncode, result.stdout) == (1, "b!\t100\n")
    assert "(Pdb) 'oops'" in run_kept("--debug", input="p amount\nq\n").stdout
    assert run_kept("env", "my_suffix=?").stdout == "b?\t100\n"
    assert "not empty" in quern("replay", "--keep", "kept", status=1).stderr


@pytest.mark.parametrize(
    ("command", "sign"),
    [
        ("sh -c 'cat; exit 1'", "+ cat"),
        pytest.param("grep -c y", "exited with code 01", marks=pytest.mark.slow),
    ],
)
def test_shells_are_traced_and_other_programs_run_in_gdb(quern, command, sign):
    write("in", "x\n")
    quern.stream("-mapper", command, status=1)
    quern("replay", "--keep", "kept", status=1)
    result = run_kept("--debug", input="")
    assert sign in result.stdout + result.stderr


def test_a_python_behind_a_shell_script_stops_in_its_debugger(quern, monkeypatch):
    shim = write("shims/python3", f'#!/bin/sh\nexec {sys.executable} "$@"\n', executable=True)
    monkeypatch.setenv("PATH", f"{shim.parent.resolve()}:{os.environ['PATH']}")
    write("in", "oops\n"), write("map.py", "amount = input()\nint(amount)\n")
    quern.stream("-files", "map.py", "-mapper", "python3 map.py", status=1)
    quern("replay", "--keep", "kept", status=1)
    assert "(Pdb) 'oops'" in run_kept("--debug", input="p amount\nq\n").stdout


def test_a_reducer_gets_its_whole_partition_again(quern):
    keys = [f"{number:06}" for number in range(30000)]
    write("in/a", "\n".join(keys[::2]))
    write("in/b", "\n".join(keys[1::2]))
    stages = ("-mapper", "cat", "-numReduceTasks", "2", "-reducer")
    quern.stream(*stages, "cat")
    expected = Path("out/part-00001").read_text()
    shutil.rmtree("out")
    reducer = "sh -c 'exit $mapreduce_task_partition'"
    assert "r_000001" in quern.stream(*stages, reducer, status=1).stderr.splitlines()[-1]
    quern("replay", "--keep", "kept", status=1)
    assert Path("kept/input").read_text() == expected
    assert "with no input at all" in quern("replay", "--bisect", status=1).stderr


def test_a_failed_combiner_is_what_is_kept(quern):
    write("in", "b\na\n")
    quern.stream("-mapper", "tr ab AB", "-combiner", "sh -c 'cat; exit 4'", status=1)
    assert "the combiner" in quern("replay", "--keep", "kept", status=1).stderr
    assert (run_kept().stdout, run_kept().returncode) == ("A\t\nB\t\n", 4)


def test_binary_input_is_kept_as_the_command_got_it(quern):
    write("in", "ab\n")
    quern.stream("-D", "stream.map.input=typedbytes", "-mapper", "false", status=1)
    quern("replay", "--keep", "kept", status=1)
    assert Path("kept/input").read_bytes().endswith(b"\x07" + struct.pack(">i", 2) + b"ab")


def test_a_job_with_no_failure_has_nothing_to_replay(quern):
    write("in", "x\n")
    quern.stream("-mapper", "cat")
    assert "no task of job_" in quern("replay", status=1).stderr
    assert "does not fail" in quern("replay", "m0", "--bisect", status=1).stderr


def test_escapes_in_what_a_replayed_task_prints_stay_text(quern):
    write("in", "\x1b[2J\n")
    quern.stream("-mapper", "sh -c 'cat >&2; exit 1'", status=1)
    log = quern("replay", status=1).stderr
    assert r"\x1b[2J" in log and "\x1b" not in log


@pytest.mark.parametrize("place", [1, 777, 1000])
@pytest.mark.parametrize("name", ["in/a.txt", "in/a.gz"])
def test_bisect_names_the_line_in_its_file(quern, name, place):
    lines = "".join(
        "a bad line\n" if n == place else f"line {n}\n" for n in range(1, 1001)
    ).encode()
    write(name, gzip.compress(lines) if name.endswith("gz") else lines)
    quern.stream("-D", "mapreduce.job.maps=3", "-mapper", FAIL_AT_BAD, status=1)
    assert quern("replay", "--bisect").stdout == f"{Path(name).resolve()}:{place}: a bad line\n"


def test_bisect_finds_the_first_of_several_lines_in_combined_files(quern):
    write("in/a", "one\ntwo\n")
    write("in/b", "three\nbad 1\nfour\nbad 2\n")
    quern.stream("-inputformat", "CombineTextInputFormat", "-mapper", FAIL_AT_BAD, status=1)
    assert quern("replay", "--bisect").stdout.endswith("in/b:2: bad 1\n")


@pytest.mark.parametrize(
    ("mapper", "finding"),
    [
        ("awk 'seen[$0]++ { exit 1 }'", "the 3 lines from {0}:2 to {0}:4, which is 'b'"),
        ("awk 'NR > 4 { exit 1 }'", "the 5 lines from {0}:1 to {0}:5"),
        ("false", "with no input at all"),
    ],
)
def test_bisect_says_when_no_single_line_is_to_blame(quern, mapper, finding):
    write("in", "a\nb\nc\nb\nd\ne\n")
    quern.stream("-mapper", mapper, status=1)
    result = quern("replay", "--bisect", status=1)
    assert "no single line" in result.stderr and result.stdout == ""
    assert finding.format(Path("in").resolve()) in result.stderr


def test_a_mapper_of_one_input_is_checked_replayed_and_bisected(quern):
    write("a", "one\ntwo\n"), write("b", "three\nbad\n")
    job = ("streaming", "-output", "out", "-inputmapper", "a", "cat", "-inputmapper", "b")
    assert "'gone.py' is not among" in quern(*job, "python3 -u gone.py", status=1).stderr
    quern(*job, FAIL_AT_BAD, status=1)
    assert quern("replay", "--keep", "kept", status=1).stdout == "three\t\n"
    assert run_kept().returncode == 3
    assert quern("replay", "--bisect").stdout.endswith("/b:2: bad\n")


def test_a_cpp_task_is_replayed_bisected_and_kept(quern):
    write("in/a", "10\n" * 9)
    write("in/b", "10\nmany\n30\n")
    job = Program(BUILD / "tests/fragile_job")
    log = job("-D", "quern.threads=1", "in", "out", status=1).stderr
    assert "quern replay" in log.splitlines()[-1]
    log = quern("replay", "--keep", "kept", status=1).stderr
    assert "m_000001 failed: its process was killed by signal 6" in log
    assert quern("replay", "--bisect").stdout.endswith("in/b:2: many\n")
    assert "no number: many" in run_kept().stderr
    write("in/b", "10\n2000\n30\n")
    assert "succeeded" in quern("replay").stderr and not Path("out").exists()
