"""Static fields: each attempt has its own, with what main had put there at submission."""

import os

import pytest
from java_support import jobs_jar
from support import output, write

pytestmark = pytest.mark.slow


@pytest.fixture
def statics(java):
    for name in "abc":
        write(f"in/{name}", "x\n")
    return lambda *names, **options: java(
        "jar", jobs_jar(), "Statics", "-Dquern.threads=1", *names, **options
    )


def test_no_attempt_sees_what_another_left_in_its_jvm(statics):
    statics("fresh", "freshAgain")
    assert output("out/fresh") + output("out/freshAgain") == "1 null\n" * 6


def test_tasks_get_the_values_that_main_gave_before_it_submitted(statics):
    statics("passed")
    assert output("out/passed") == "[42, given, EXACT, [main's, own], 9, v, too]\n" * 3


def test_tasks_that_fill_their_own_fields_get_nothing_from_main(statics):
    assert "warning" not in statics("own").stderr
    lines = [line.split() for line in output("out/own").splitlines()]
    assert [line[:2] for line in lines] == [["[once]", "file:///"]] * 3
    assert len({line[2] for line in lines}) == 3


@pytest.mark.parametrize(("job", "field"), [("uncopyable", "stream"), ("circular", "POINTS")])
def test_a_value_that_cannot_be_copied_is_refused_by_its_fields_name(statics, job, field):
    log = statics(job, status=7).stderr
    assert f"static field Statics.{field}" in log and "Running job" not in log
    assert not os.path.exists("out")


def test_a_job_that_passes_a_value_from_mappers_to_reducers_is_stopped(statics):
    log = statics("mapperToReducer", status=7).stderr
    assert "Statics.total is written by some tasks" in log and not os.path.exists("out")
    statics("-Dquern.checks=warn", "mapperToReducer")
    assert output("out/mapperToReducer") == "0\n"
