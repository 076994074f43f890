"""Static fields: each attempt has its own, unless tasks write them for another reader."""

import os
import re
import shutil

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


@pytest.fixture
def results(java, statics):
    return lambda *names, **options: java("jar", jobs_jar(), "Results", *names, **options)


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


def test_what_mappers_only_count_reaches_the_reducers(statics):
    assert "as on Hadoop's local runner" in statics("mapperToReducer").stderr
    assert output("out/mapperToReducer") == "3\n"


def test_a_field_that_mappers_also_use_is_shared_only_on_request(statics):
    log = statics("numbersToReducer", status=7).stderr
    assert "Statics.total is written by some tasks" in log and not os.path.exists("out")
    statics("-Dquern.checks=warn", "numbersToReducer")
    assert output("out/numbersToReducer") == "0\n"
    shutil.rmtree("out")
    statics("numbersToReducer", re.search(r"-D \S+statics=true", log)[0].replace(" ", ""))
    assert output("out/numbersToReducer") == "3\n"


def test_what_tasks_leave_reaches_main_and_later_jobs_but_not_from_a_failed_attempt(results):
    printed = results("-Dfails=1", "converges", "gathers", "jobToJob").stdout
    assert printed.splitlines() == [
        "2 rounds, ended by reducer 1",
        "13 [main, task 0, task 1, task 2] {all=[x]} 6 6 3",
    ]
    assert output("out/jobToJob2") == "3\n" * 3


def test_main_may_go_on_with_a_field_that_tasks_left_as_it_was_or_that_it_resets(results):
    result = results("resets")
    assert result.stdout == "1 8 [] 8\n" and "static field" not in result.stderr
    assert output("out/resets") == "4 8 1\n" * 3


def test_main_is_stopped_where_a_cluster_and_the_local_runner_would_differ(results):
    result = results("readsOn", status=1)
    assert "Results.left was changed by tasks" in result.stderr and result.stdout == ""
    for setting, value in (("checks=warn", "5\n"), ("java.share-statics=true", "2\n")):
        assert f"-D quern.{setting}" in result.stderr
        shutil.rmtree("out")
        assert results("readsOn", "-D", f"quern.{setting}").stdout == value


def test_a_collection_that_tasks_change_through_an_argument_is_noticed(results):
    assert results("lends").stdout == "[]\n"
    shutil.rmtree("out")
    assert "Results.LENT was changed by tasks" in results("-Dadds=a", "lends", status=1).stderr
    shutil.rmtree("out")
    assert results("-Dadds=a", "-Dquern.java.share-statics=true", "lends").stdout == "[a, a, a]\n"
