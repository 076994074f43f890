"""Jobs on the real YARN that outlive their client, and what the tools then say of them."""

import json
import os
import re
import signal
import time
from pathlib import Path

import pytest
from hadoop import ONE_MAP, SMALL_CONTAINERS, define, job_id
from support import BUILD, Program, wait_until, write

pytestmark = pytest.mark.cluster

mapred = Program(BUILD / "hadoop/bin/mapred")
PATIENCE = 300
DAY_MS = 24 * 3600 * 1000


class GatedJob:
    """Of its two maps, the second waits at a gate. Only the reducer and the first map print."""

    def __init__(self, quern, cluster, *options):
        self.quern, self.cluster, self.here = quern, cluster, Path.cwd()
        cluster.put("in/a", "b\na\n"), cluster.put("in/b", "c\n")
        write(
            "map.sh",
            '#!/bin/sh\nif [ $mapreduce_task_partition = 0 ]; then echo "first $MINE" >&2; else\n'
            f"touch {self.here}/waiting; until [ -e {self.here}/go ]; do sleep 0.1; done\n"
            "fi; cat\n",
        )
        self.words = ["streaming", "-input", cluster.path("in"), "-output", cluster.path("out")]
        self.words += ["-files", "map.sh", "-mapper", "map.sh"]
        self.words += ["-cmdenv", "MINE=not-for-the-record"]
        reducer = "sh -c 'cat; echo reporter:counter:Mine,Ran,1 >&2; echo last >&2'"
        self.words += ["-reducer", reducer]
        self.words += define(quern_yarn_dir=cluster.path("dir"), mapreduce_map_speculative="false")
        self.words += [*SMALL_CONTAINERS, *ONE_MAP, *options]

    def submit(self):
        result = self.quern(*self.words, "-background")
        self.log, self.id = result.stderr, result.stdout.strip()
        assert self.id == job_id(self.log)
        wait_until(Path("waiting").exists, PATIENCE)
        return self

    def start(self):
        self.client = self.quern.start(*self.words, start_new_session=True)
        self.log = ""
        while "Running job" not in self.log:
            self.log += next(self.client.stderr)
        self.id = job_id(self.log)
        wait_until(Path("waiting").exists, PATIENCE)
        return self

    def record(self, **options):
        return json.loads(self.quern("jobs", self.id, "--json", **options).stdout)

    def finish(self):
        Path("go").touch()
        return self.cluster.await_end(self.log)

    def assert_has_output(self):
        assert self.cluster.list("out") == ["_SUCCESS", "part-00000"]
        assert self.cluster.read("out/part-00000") == b"a\t\nb\t\nc\t\n"

    def assert_left(self, *names):
        assert self.cluster.list() == sorted(["dir", "in", *names])
        assert not [name for name in self.cluster.list("dir") if name.startswith("job-")]
        assert not self.cluster.is_staged(self.log)


@pytest.fixture
def gated(quern, cluster):
    yield lambda *options: GatedJob(quern, cluster, *options)
    Path("go").touch()


def test_the_cluster_commits_a_background_job_and_the_tools_catch_up(quern, cluster, gated):
    job = gated().submit()
    wait_until(lambda: job.record()["attempts"], PATIENCE)
    running = job.record()
    assert running["state"] == "running" and 0 < running["progress"]["map"] < 1
    assert [attempt["task"] for attempt in running["attempts"]] == ["m_000000"]

    assert job.finish() == "SUCCEEDED"
    job.assert_has_output()

    # The record knows its cluster, whatever the environment now says.
    elsewhere = {name: value for name, value in os.environ.items() if name != "HADOOP_CONF_DIR"}
    record = job.record(env=elsewhere)
    assert record["state"] == "succeeded"
    assert record["counters"]["Map-Reduce Framework"]["Map input records"] == 3
    assert record["counters"]["Mine"] == {"Ran": 1}
    assert [attempt["task"] for attempt in record["attempts"]] == [
        "m_000000",
        "m_000001",
        "r_000000",
    ]
    for attempt in record["attempts"]:
        assert re.fullmatch("node[123]", attempt["node"]) and attempt["engine_cpu_seconds"] > 0
        assert 0 < attempt["start"] < attempt["end"] < record["seconds"]
    logs = quern("logs").stdout
    assert re.search(r"m_000000, attempt 1 on node\d: succeeded <==\nfirst \S*MINE", logs)
    assert logs.endswith("last\n") and "not-for-the-record" not in logs
    assert "Of the attempts that succeeded" in quern("report").stdout
    job.assert_left("out")


def test_a_background_job_that_replaces_a_private_output_works_in_private(quern, cluster, gated):
    cluster.put("out/_SUCCESS", ""), cluster.put("out/part-00007", "earlier\n")
    cluster.webhdfs("PUT", "out", "SETPERMISSION", permission="700")

    def mode(name):
        return json.loads(cluster.webhdfs("GET", name, "GETFILESTATUS"))["FileStatus"]["permission"]

    job = gated(*define(quern_output_exists="replace")).submit()
    (work_folder,) = (name for name in cluster.list() if name.startswith(".quern"))
    assert (mode("in"), mode(work_folder)) == ("755", "700")
    assert job.finish() == "SUCCEEDED"
    job.assert_has_output()
    assert mode("out") == "700"


@pytest.mark.long
def test_the_first_tool_to_see_a_background_job_end_gives_its_warnings(quern, cluster):
    job = ["-input", cluster.put("in", "hot\n" * 2000), "-output", cluster.path("out")]
    job += ["-mapper", "cat", "-reducer", "true", "-numReduceTasks", 2, *SMALL_CONTAINERS, *ONE_MAP]
    log = quern("streaming", *job, "-background").stderr
    assert cluster.await_end(log) == "SUCCEEDED"
    warning = quern("jobs").stderr
    assert f"skew in {job_id(log)}: reducer" in warning and "'hot' (2,000)" in warning
    assert re.search(f"in {job_id(log)}: the reducer 'true' exited with .* unread", warning)
    assert quern("jobs").stderr == ""


@pytest.mark.long
def test_a_background_job_whose_id_cannot_be_printed_is_not_recorded_as_failed(quern, gated):
    job = gated()
    with Path("/dev/full").open("w") as full:
        client = quern.start(*job.words, "-background", stdout=full)
    job.log = client.communicate(timeout=PATIENCE)[1]
    assert client.returncode == 1 and "cannot write to standard output" in job.log
    job.id = job_id(job.log)
    assert job.finish() == "SUCCEEDED"
    assert job.record()["state"] == "succeeded"


@pytest.mark.long
def test_mapred_job_finds_and_kills_a_job_from_anywhere(quern, cluster, gated, tmp_path):
    job = gated().submit()
    no_records = {"env": os.environ | {"XDG_STATE_HOME": str(tmp_path / "other")}}
    for where in ({}, no_records):
        rows = [line.split() for line in mapred("job", "-list", **where).stdout.splitlines()]
        assert [row[:3] for row in rows if job.id in row] == [[job.id, "streamjob", "RUNNING"]]
        assert "Job state: RUNNING" in mapred("job", "-status", job.id, **where).stdout
    assert mapred("job", "-kill", job.id, **no_records).stdout == f"Killed job {job.id}\n"
    assert "YARN does not know" in mapred("job", "-kill", "job_1_0001", status=1).stderr

    unreachable = quern("jobs", *define(yarn_resourcemanager_hostname="node1"))
    assert "unknown" in unreachable.stdout and "cannot reach YARN" in unreachable.stderr
    assert job.record()["state"] == "killed"
    job.assert_left()


@pytest.mark.long
@pytest.mark.parametrize("killer", ["quern", "yarn"])
def test_a_killed_job_is_shown_as_killed(quern, cluster, hadoop, gated, killer):
    job = gated().start()
    wait_until(lambda: "first" in quern("logs").stdout, PATIENCE)
    assert job.record()["state"] == "running"
    if killer == "quern":
        quern("kill", job.id)
    else:
        hadoop("application", "-kill", cluster.application(job.log)["id"])
    assert "was killed on YARN" in job.client.communicate(timeout=PATIENCE)[1]
    assert job.client.returncode == 1
    assert job.record()["state"] == "killed"
    assert "Not known, since not every task" in quern("report").stdout
    job.assert_left()


@pytest.mark.long
@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGKILL])
def test_a_job_outlives_its_terminal_and_its_client(gated, how):
    job = gated().start()
    job.client.stderr.close()
    os.killpg(job.client.pid, how)
    assert job.finish() == "SUCCEEDED"
    assert job.client.wait(PATIENCE) == (0 if how == signal.SIGHUP else -how)
    job.assert_has_output()
    assert job.record()["state"] == "succeeded"
    job.assert_left("out")
    assert not os.listdir(os.environ["TMPDIR"])


@pytest.mark.long
def test_the_finished_output_is_kept_if_the_last_rename_fails(quern, cluster, gated):
    job = gated().submit()
    cluster.put("out/theirs", "x")
    assert job.finish() == "FAILED"
    record = job.record()
    kept = re.search("finished output is kept in 'hdfs://master:8020(.*?)'", record["error"])[1]
    assert record["state"] == "failed"
    assert cluster.parts(kept) == {"part-00000": b"a\t\nb\t\nc\t\n"}
    assert cluster.list("out") == ["theirs"]
    job.assert_left("out", Path(kept).name)


@pytest.mark.long
def test_a_crash_that_no_client_saw_is_told_and_replayed(quern, cluster):
    cluster.put("in/a", "1\n2\nthree\n")
    settings = define(mapreduce_map_maxattempts=1, mapreduce_job_maps=1)
    client = Program(BUILD / "tests/fragile_job").start(
        *settings, cluster.path("in"), cluster.path("out")
    )
    log = next(line for line in client.stderr if "Running job" in line)
    wait_until(lambda: "running" in quern("jobs").stdout)
    client.kill()
    client.communicate()
    assert cluster.await_end(log) == "FAILED"
    assert cluster.list() == ["in"]

    logs = quern("logs")
    assert re.search(r"on node\d: failed: .*signal 6.*\nno number: three", logs.stdout)
    line = re.search("quern (replay .*)", logs.stderr)[1]
    assert "no number: three" in quern(*line.split(), status=1).stderr
    assert (
        "engine_cpu_seconds"
        not in json.loads(quern("jobs", job_id(log), "--json").stdout)["attempts"][0]
    )


@pytest.mark.long
def test_old_builds_go_once_no_job_needs_them(cluster, example, gated):
    def age(name, days):
        when = int(time.time() * 1000) - days * DAY_MS
        cluster.webhdfs("PUT", f"dir/{name}", "SETTIMES", modificationtime=when)

    def run_another_build(output):
        folder = define(quern_yarn_dir=cluster.path("dir"), mapreduce_job_maps=1)
        example("teragen")(*folder, *SMALL_CONTAINERS, 1, cluster.path(output), timeout=PATIENCE)
        return set(cluster.list("dir"))

    job = gated().submit()
    build, job_folder = sorted(cluster.list("dir"))
    old, recent, theirs, no_build = (digit * 32 for digit in "0123")
    gone = {old, "job-" + "0" * 16, "draft-" + "0" * 16}
    kept = {build, job_folder, recent, theirs, no_build, "notes"}
    for name in (gone | kept) - {build, job_folder}:
        cluster.put(f"dir/{name}/{'other' if name == no_build else 'quern-bridge.jar'}", "")
    cluster.webhdfs("PUT", f"dir/{theirs}", "SETOWNER", owner="guest")
    for name in (gone | kept) - {recent}:
        age(name, 40)
    left = run_another_build("first")
    assert kept < left and not gone & left

    assert job.finish() == "SUCCEEDED"
    job.assert_has_output()
    assert job.record()["state"] == "succeeded"
    assert run_another_build("second") == left - {build, job_folder}
