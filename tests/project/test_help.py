"""The man page and Bash's completion know what `--help` does."""

import re

import pytest
from support import ROOT, Program


@pytest.fixture
def completions(quern):
    """What Bash offers for the last of these words."""
    script = """source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _quern "$1"; printf '%s\\n' "${COMPREPLY[@]}" """
    source = ROOT / "packaging/quern.bash"
    return lambda *words: Program("bash")("-c", script, source, quern.path, *words).stdout.split()


def test_every_command_and_option_is_completed_and_in_the_man_page(quern, completions):
    page = (ROOT / "packaging/quern.1").read_text().replace("\\-", "-").replace("\\fP", "")
    commands = re.findall(r"^  ([a-z]+) ", quern("--help").stdout, re.MULTILINE)
    assert set(completions("")) == set(commands)
    for command in commands:
        assert f".TP\n.B {command}\n" in page
        offered = completions(command, "-")
        assert set(re.findall(r"^ +(-[\w-]+)", quern(command, "-h").stdout, re.M)) <= set(offered)
        for option in offered:
            assert re.search(rf"(?<![\w-]){option}(?![\w-])", page), f"{command} {option}"


@pytest.mark.parametrize(
    "words, offered",
    [
        ("--v", "--version"),
        ("streaming -numR", "-numReduceTasks"),
        ("streaming -D quern.thr", "quern.threads="),
        ("streaming -Dquern.thr", "-Dquern.threads="),
        ("streaming -D quern.checks =", "fail warn"),
        ("streaming -Dquern.task.folder = l", "launch"),
        ("streaming -inputformat pa", "parquet"),
        ("streaming -outputformat li", "lines"),
        ("streaming -input pa", ""),
        ("check -gr", "-groupby"),
        ("report --o", "--output"),
        ("jar job.jar -li", "-libjars"),
        ("cache c", "clean"),
        ("setup j", "java"),
        ("fs -D a = b -getm", "-getmerge"),
        ("fs -rm -sk", "-skipTrash"),
    ],
)
def test_what_is_offered(completions, words, offered):
    assert completions(*words.split()) == offered.split()


def test_streamings_help_names_only_settings_that_exist(quern):
    named = re.findall(r"quern(?:\.[a-z]+)+", quern("streaming", "--help").stdout)
    assert "quern.checks" in named
    assert set(named) <= set(re.findall(r"^\| `(.*?)`", quern("settings").stdout, re.MULTILINE))
