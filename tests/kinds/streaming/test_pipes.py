"""Standard input and output, other pipes, and -outputformat lines."""

import gzip
import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import output, wait_until, write

LINES = '{"a": 1}\nb\t\nc\t\t\nd,e\nf\tg\n'


def shell(quern, script):
    words = ["bash", "-o", "pipefail", "-c", script, quern.path]
    return subprocess.run(words, capture_output=True, text=True, check=True)


def test_standard_input_to_standard_output(quern, temporary_folder):
    words = ("streaming", "-input", "-", "-output", "-", "-mapper", "cat", "-totalorder")
    lines = [f"{number:05}\t\n" for number in range(60_000)]
    result = quern(*words, "-numReduceTasks", 3, input="".join(reversed(lines)))
    assert result.stdout == "".join(lines)
    assert quern(*words, input="").stdout == ""
    assert not os.listdir() and not os.listdir(temporary_folder)


def test_any_pipe_is_an_input_and_may_be_compressed(quern):
    write("packed", gzip.compress(b"3\n")), write("-", "5\n"), write("file", "4\n")
    shell(
        quern,
        """mkfifo named; echo 2 > named &
        "$0" streaming -input <(echo 1) named <(cat packed) /dev/stdin ./- -output out \
            -mapper cat -inputmapper - 'sed s/4/6/' -outputformat lines < file""",
    )
    assert output() == "1\n2\n3\n4\n5\n6\n"


def test_a_failed_job_prints_nothing_and_a_task_can_read_a_pipe_again(quern, tmp_path):
    words = ("streaming", "-input", "-", "-output", "-", "-mapper")
    assert quern(*words, "sh -c 'cat; exit 1'", input="a\n", status=1).stdout == ""
    once = f"sh -c 'cat; test -e {tmp_path}/ran || ! touch {tmp_path}/ran'"
    assert quern(*words, once, input="a\n").stdout == "a\t\n"


def test_a_reader_may_stop_early(quern):
    result = shell(quern, '"$0" streaming -input <(seq 200000) -output - -mapper cat | head -1')
    assert result.stdout == "1\t\n" and "quern:" not in result.stderr


def test_the_copy_is_private_and_an_interrupt_removes_it(quern, temporary_folder):
    job = quern.start("streaming", "-input", "-", "-output", "out", stdin=subprocess.PIPE)
    job.stdin.write("secret\n" * 100_000), job.stdin.flush()
    wait_until(lambda: list(temporary_folder.glob("*/standard-input")))
    assert [folder.stat().st_mode & 0o77 for folder in temporary_folder.iterdir()] == [0]
    job.send_signal(signal.SIGINT)
    assert job.wait() == -signal.SIGINT and not os.listdir(temporary_folder)
    job.stderr.close()


def test_what_standard_output_cannot_hold_is_not_lost_in_silence(quern):
    words = ("streaming", "-input", "-", "-output", "-")
    assert "name a folder" in quern(*words, "-D", "quern.output.by.key=true", status=2).stderr
    wrapped = "-Dmapreduce.output.lazyoutputformat.outputformat=SequenceFileOutputFormat"
    for sequence_files in (
        ("SequenceFileOutputFormat", "-lazyOutput"),
        ("LazyOutputFormat", wrapped),
        ("org.apache.hadoop.mapred.SequenceFileAsBinaryOutputFormat",),
    ):
        refused = quern(*words, "-outputformat", *sequence_files, input="a\n", status=2)
        assert "name a folder" in refused.stderr
    side = "sh -c 'd=${mapreduce_task_output_dir#file:}; mkdir -p $d; cat > $d/side'"
    assert "has put 'side'" in quern(*words, "-mapper", side, input="a\n", status=1).stderr
    skipping = ("-mapper", "awk '/bad/ { exit 1 } 1'", "-D", "quern.skip.records=1")
    result = quern(*words, *skipping, input="a\nbad\n")
    assert result.stdout == "a\t\n" and '"record":"bad"' in result.stderr


@pytest.mark.parametrize(
    "stages",
    [["-reducer", "NONE"], [], ["-reducer", "cat"], ["-combiner", "cat", "-reducer", "cat"]],
    ids=lambda stages: " ".join(stages),
)
def test_lines_are_written_as_the_command_wrote_them(quern, stages):
    write("in", "".join(sorted(LINES.splitlines(keepends=True))))
    quern.stream("-mapper", "cat", *stages, "-outputformat", "lines")
    assert output() == Path("in").read_text()


def test_lines_of_stock_stages_get_a_tab_only_before_a_value(quern):
    write("in", "a\nb\t1\n")
    quern.stream("-inputformat", "KeyValueTextInputFormat", "-outputformat", "lines")
    assert output() == "a\nb\t1\n"


def test_an_empty_reducer_or_combiner_is_none(quern):
    write("in", "b\t2\na\t1\n")
    quern.stream("-mapper", "cat", "-combiner", "", "-reducer", "")
    assert output() == "a\t1\nb\t2\n"
