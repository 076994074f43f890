"""A command that exits with 0 may still have lost records: that fails, and right jobs do not."""

from pathlib import Path

import pytest
from support import output, write

LARGE = "".join(f"{number}\n" for number in range(100_000))


def ship(script):
    write("map.sh", script, executable=True)
    return "-files", "map.sh", "-mapper"


@pytest.mark.parametrize("stage", ["-mapper", "-combiner", "-reducer"])
def test_large_input_that_is_left_unread_ends_the_job_at_once(quern, stage):
    write("in", LARGE)
    tries = Path("tries").resolve()
    stages = {"-mapper": "cat", stage: f"sh -c 'echo >>{tries}; head -n 1'"}
    options = [word for pair in stages.items() for word in pair]
    retries = "-Dmapreduce.map.maxattempts=3", "-Dmapreduce.reduce.maxattempts=3"
    log = quern.stream(*retries, *options, status=1).stderr
    assert "of its input unread" in log and "cat >/dev/null" in log and "quern.checks=warn" in log
    assert tries.read_text() == "\n" and not Path("out").exists()


def test_the_end_of_a_large_input_is_not_optional(quern):
    write("in", LARGE)
    assert "unread" in quern.stream("-mapper", "head -n 90000", status=1).stderr


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ("0\n1\n", ["-mapper", "sh -c 'read line; echo $line'"]),
        (LARGE, ["-mapper", "sh -c 'head -n 1; cat >/dev/null'"]),
        (LARGE, ["-mapper", "head -n 1", "-Dquern.checks=warn"]),
    ],
    ids=["small", "discarded", "unchecked"],
)
def test_input_that_may_stay_unread(quern, lines, options):
    write("in", lines)
    quern.stream(*options)
    assert output() == "0\t\n"


def test_output_that_comes_after_the_command_has_exited_is_kept(quern):
    write("in", "early\n")
    quern.stream("-mapper", "sh -c 'cat; (sleep 0.3; echo late) &'")
    assert output() == "early\t\nlate\t\n"


@pytest.mark.slow
@pytest.mark.parametrize("straggler", ["sleep 100", "while echo busy >&2; do sleep 0.1; done"])
def test_output_that_never_ends_fails_the_job(quern, straggler):
    write("in", "early\n")
    log = quern.stream("-mapper", f"sh -c 'cat; {straggler} &'", status=1).stderr
    assert "held its output open" in log and "'wait'" in log and not Path("out").exists()


@pytest.mark.slow
def test_a_process_that_holds_only_standard_error_loses_no_record(quern):
    write("in", "early\n")
    quern.stream("-mapper", "sh -c 'cat; sleep 100 >/dev/null &'")
    assert output() == "early\t\n"


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("awk '{ print; exit 1 }' | sort", "exited with code 1"),
        ("cat | sh -c 'cat; kill -SEGV $$' | sort", "signal 11"),
        ("sh -c 'cat; kill -9 $$' 2>/dev/null | sort", "signal 9"),
        ("awk '{ print; exit 1 }' 2>/dev/null | sort", "exited with code 1"),
        ("# No pipefail here.\nfalse | sort", "exited with code 1"),
        ("cat <<A; cat <<- 'B'\nit's\nA\n\t(\n\tB\nfalse | sort", "exited with code 1"),
        ("sh <<END | sort\nexit 3\nEND", "exited with code 3"),
        ('here=$(dirname "${BASH_SOURCE[0]}"); false | sort', "exited with code 1"),
        ("main(){ false | sort; }; main", "exited with code 1"),
        ("sh -c 'exit 3' bootstrap.py | sort", "exited with code 3"),
        ("jobs_of_day() { return 3; }; jobs_of_day | sort", "exited with code 3"),
        ("perl -ne 'print $_; exit 3' | sort", "exited with code 3"),
        ("no-such-program | sort", "'no-such-program' exited with code 127"),
        ("grep x no-such-file | sort", "exited with code 2"),
        ("false --mode grep | sort", "exited with code 1"),
        ("while read line; do exit 1; done | sort", "exited with code 1"),
        ("set -e\nf() {\n  { cat; false; echo; } |\n  sort  # It's fine.\n}\nf", "with code 1"),
        ("case a in a | b) if true; then (exit 3) | cat; fi ;; esac", "exited with code 3"),
    ],
)
def test_a_failure_before_a_pipe_fails_the_attempt(quern, shell, script, cause):
    write("in", "a\nb\n")
    log = quern.stream(*ship(script), f"{shell} map.sh", status=1).stderr
    assert "in a pipeline" in log and cause in log and not Path("out").exists()


@pytest.mark.parametrize(
    ("first_line", "command"),
    [
        ("", "sh -c 'false | cat'"),
        ("", "bash -e -uc 'false | cat' name"),
        ("", "env A=1 sh -c 'false | cat'"),
        ("", "nice -n 1 timeout 60 bash map.sh"),
        ("", "map.sh"),
        ("#!/bin/sh -e", "map.sh"),
        ("#!/usr/bin/env bash", "./map.sh"),
    ],
)
def test_pipelines_are_watched_however_the_shell_is_started(quern, first_line, command):
    write("in", "a\n")
    log = quern.stream(*ship(f"{first_line}\nfalse | cat\n"), command, status=1).stderr
    assert "'false' exited with code 1" in log


@pytest.mark.parametrize("shell", ["sh", "bash"])
@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("grep x | sort", ""),
        ("timeout 60 stdbuf -oL grep x | sort", ""),
        ("setsid -w grep x | sort", ""),
        ("cat | LC_ALL=C /bin/grep -c x | sort", "0"),
        ("only() { grep $1; }; only x | sort", ""),
        ("echo /dev/null | xargs grep x | sort", ""),
        ("while read l; do [ $l = a ] && echo $l; done | sort", "a"),
        ("yes | head -n 1", "y"),
        ("(trap '' PIPE; yes) | head -n 1", "y"),
        ("env --ignore-signal=PIPE yes | head -n 1 | cat", "y"),
        ("{ false || true; } | cat", ""),
        ("ls no-such-file 2>/dev/null | wc -l", "0"),
        ("if false | cat; then echo $(false | wc -l); fi", "0"),
        ("tr a '|' | tr b \\| | sed \"s/|/${no:-(|)}/\" # | false", "(|) (|)"),
        ("cat <<E\na\\\nE\nb | c\nE", "aE b | c"),
        ("true | cat; echo '${BASH_SOURCE[0]}'", "${BASH_SOURCE[0]}"),
        ("cat <<END | cat\nx | y\nEND", "x | y"),
        ("false; eval 'expr $?' | cat", "1"),
        ('false; expr $? | cat; cat | echo "${0##*/}" "$1" "${quern_script-}"', "1 map.sh word"),
    ],
)
def test_a_right_pipeline_is_not_stopped(quern, shell, script, words):
    write("in", "a\nb\n")
    quern.stream("-numReduceTasks", 0, *ship(script), f"{shell} map.sh word")
    assert output().split() == words.split() and "\n\t\n" not in "\n" + output()


@pytest.mark.parametrize("command", ["bash map.sh", "env -i bash map.sh"])
def test_a_watched_script_knows_its_own_name(quern, command):
    write("in", "a\n")
    script = 'cat >/dev/null; [[ "${BASH_SOURCE[0]}" = "$0" ]] && basename "$BASH_SOURCE" | cat'
    quern.stream(*ship(script), command)
    assert output().split() == ["map.sh"]


def test_a_crash_in_a_pipeline_is_retried(quern):
    write("in", "a\n")
    quern.stream("-mapper", "sh -c '(cat; exit $((1 - ${mapred_task_id##*_}))) | cat'")
    assert output() == "a\t\n"


@pytest.mark.parametrize("setting", ["quern.checks=warn", "stream.non.zero.exit.is.failure=false"])
def test_a_failed_pipeline_may_be_accepted(quern, setting):
    write("in", "a\n")
    quern.stream("-D", setting, "-mapper", "sh -c '(cat; exit 3) | cat'")
    assert output() == "a\t\n"
