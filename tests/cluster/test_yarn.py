"""Jobs on the real YARN. Each costs about ten seconds, so one job shows several things."""

import io
import json
import os
import re
import shutil
import signal
import socket
import tarfile
import uuid
from pathlib import Path

import pytest
from cache_support import make_zip
from hadoop import LOCAL, OTHER_SCHEME, SMALL_CONTAINERS, define, random_words
from support import Program, counters, wait_until, write

pytestmark = pytest.mark.cluster

LONG_NAME = "n" * 64
RECORD_COUNTERS = ["Map input records", "Map output records", "Map output bytes"]
RECORD_COUNTERS += ["Reduce input groups", "Reduce output records", "Bytes Written"]


def files_of(cluster):
    return ["-input", cluster.path("in"), "-output", cluster.path("out")]


def assert_same_counts(here, there, names):
    assert {n: counters(there)[n] for n in names} == {n: counters(here)[n] for n in names}


def test_streaming_gives_the_same_bytes_as_locally(quern, cluster, tmp_path):
    gate, log = tmp_path / "go", tmp_path / "log"
    # The longer file's map has the lower number, yet its values must come second.
    cluster.put("in/a", random_words(3_000, seed=2))
    cluster.put("in/b", random_words(60_000), blocksize=2 << 20)
    write(
        "map.sh",
        '#!/bin/sh\ncat; echo "reporter:counter:Mine,é,1" >&2; echo "$mapreduce_map_input_start"\n'
        f"for end in 1 2; do echo reporter:counter:Mine,{LONG_NAME}$end,$end >&2; done\n",
    )
    job = ["streaming", "-input", cluster.path("in"), "-files", "map.sh", "-mapper", "map.sh"]
    job += ["-reducer", f"sh -c 'until [ -e {gate} ]; do sleep 0.1; done; cat'"]
    job += ["-numReduceTasks", 2, *SMALL_CONTAINERS]
    job += define(mapreduce_job_maps=2, quern_memory="4m", mapreduce_reduce_cpu_vcores=2)
    job += define(mapreduce_job_queuename="research", mapreduce_job_name="same bytes")

    with log.open("w") as file:
        client = quern.start(*job, "-output", cluster.path("out"), stderr=file)
    try:
        # The reducers wait, so this line can come only from the progress of the running job.
        wait_until(lambda: " map 100% reduce " in log.read_text() or client.poll(), 300)
    finally:
        gate.touch()
    assert client.wait(300) == 0, log.read_text()
    there = log.read_text()
    here = quern(*job, "-output", cluster.path("here"), *LOCAL).stderr

    assert cluster.parts() == cluster.parts("here")
    assert cluster.list("out") == ["_SUCCESS", "part-00000", "part-00001"]
    assert cluster.list() == ["here", "in", "out"]
    assert_same_counts(here, there, [*RECORD_COUNTERS, "é"])
    cut = sum(value for name, value in counters(there).items() if name.startswith("nnn"))
    assert cut == counters(here)[f"{LONG_NAME}1"] + counters(here)[f"{LONG_NAME}2"]
    assert " map 100% reduce 100%\n" in there
    application = cluster.application(there)
    assert (application["queue"], application["name"]) == ("root.research", "same bytes")
    counted = counters(there)
    megabyte_time = counted["Total megabyte-milliseconds taken by all map tasks"]
    assert megabyte_time == 384 * counted["Total time spent by all map tasks (ms)"]


def test_maps_run_on_their_splits_hosts(quern, cluster):
    cluster.put("in", b"1234567\n" * 128 * 27, blocksize=1024)
    settings = define(mapreduce_input_fileinputformat_split_minsize=3072)
    plan = json.loads(quern("splits", *settings, "--json", cluster.path("in")).stdout)["splits"]
    planned = {(str(split["start"]), socket.gethostbyaddr(*split["hosts"])[0]) for split in plan}
    assert len(planned) == 9
    write("where.sh", '#!/bin/sh\ncat >/dev/null; echo "$mapreduce_map_input_start $NM_HOST"\n')

    def run(output, *more):
        job = ["-input", cluster.path("in"), "-output", cluster.path(output), "-numReduceTasks", 0]
        job += [
            "-files",
            "where.sh",
            "-mapper",
            "where.sh",
            *define(mapreduce_map_speculative="false"),
        ]
        log = quern("streaming", *settings, *SMALL_CONTAINERS, *job, *more).stderr
        return counters(log), {tuple(p.decode().split()) for p in cluster.parts(output).values()}

    counted, actual = run("out")
    # The scheduler waits only a few heartbeats for a node, and then takes another in its rack.
    assert counted["Data-local map tasks"] == len(actual & planned) >= 7

    counted, actual = run("control", *define(mapreduce_job_max_split_locations=0))
    assert "Data-local map tasks" not in counted
    assert counted["Other local map tasks"] == 9
    assert actual != planned


def archive(name, mode, content):
    with tarfile.open(name, mode) as tar:
        member = tarfile.TarInfo("inner/member")
        member.size = len(content)
        tar.addfile(member, io.BytesIO(content))
    return name


def test_side_files_and_settings_reach_tasks(quern, cluster):
    mark = uuid.uuid4().hex
    write("one/same", "one\n"), write("two/same", "two\n"), write(f"option-{mark}", "option\n")
    write("folder/deep/file", "folder\n"), write("$(odd) é", "odd\n")
    write("helper.py", "GREETING = 'imported'\n")
    write(
        "map.py",
        "#!/usr/bin/env python3\nimport os, sys, helper\n"
        "names = ['1', 'sub/2', 'option', 'folder/deep/file', '$(odd) é', 'public', 'quoted']\n"
        "names += ['gz/inner/member', 'xz/inner/member', 'app/member']\n"
        "for name in names: print(open(name).read(), end='')\n"
        "print(helper.GREETING, os.environb[b'my_bytes'].hex(), os.environ['GIVEN'])\n"
        "print(len(os.listdir()) - os.path.exists('__pycache__'))\n",
    )
    files = ["one/same#1", "two/same#sub/2", f"option-{mark}#option", "folder", "$(odd) é"]
    files += ["helper.py", "map.py"]
    for name, link in [(f"public-{mark}", "public"), ("`quoted`", "quoted")]:
        files.append(f"hdfs://{cluster.put(name, link + chr(10))}#{link}")
    archives = [
        archive("a.tar.gz", "w:gz", b"gz\n") + "#gz",
        archive("a.tar.xz", "w:xz", b"xz\n") + "#xz",
        "app.zip#app",
    ]
    write("app.zip", b"#!/bin/sh\n" + make_zip("plain.zip", {"member": b"app\n"}).read_bytes())
    cluster.put("in", "x\n")
    odd_bytes = b"\x01\xff<&\r\x1b"

    job = [*files_of(cluster), "-mapper", "map.py", "-numReduceTasks", 0]
    job += ["-files", ",".join(files), "-archives", ",".join(archives)]
    job += define(
        my_bytes=os.fsdecode(odd_bytes), mapreduce_map_env="GIVEN=given", mapreduce_job_maps=1
    )
    job += [
        "-conf",
        write(
            "big.xml",
            f"<configuration><property name='big' value='{'x' * 200_000}'/></configuration>",
        ),
    ]
    assert "'big' is left out" in quern("streaming", *job, status=1).stderr
    log = quern("streaming", *job, "-D", "quern.checks=warn").stderr

    assert cluster.read("out/part-00000").decode().split() == [
        *["one", "two", "option", "folder", "odd", "public", "quoted", "gz", "xz", "app"],
        *["imported", odd_bytes.hex(), "given", "12"],
    ]
    assert "the setting 'big' is left out of the tasks' environment" in log
    assert cluster.cached(f"usercache/{cluster.user}/filecache", f"option-{mark}")
    assert cluster.cached("filecache", f"public-{mark}")
    assert not cluster.cached("filecache", f"option-{mark}")
    assert not cluster.is_staged(log)
    assert cluster.list("out") == ["_SUCCESS", "part-00000"]
    assert not list(Path(os.environ["TMPDIR"]).iterdir())


def test_a_failed_tasks_standard_error_is_shown(quern, cluster):
    cluster.put("in", "x\n")
    write("map.sh", "#!/bin/sh\ncat; printf 'bad r\\303\\251cord \\033[2J\\n' >&2; exit 3\n")
    job = [*files_of(cluster), "-files", "map.sh", "-mapper", "map.sh"]
    log = quern(
        "streaming", *job, *define(mapreduce_job_maps=1, mapreduce_map_maxattempts=1), status=1
    ).stderr
    assert "exited with code 3" in log
    assert "bad récord \\x1b[2J" in log
    assert cluster.uri("in") in log
    assert re.search(r"Node: node\d\n", log)
    assert "java" not in log.lower()
    line = re.search("To run it again: quern (.*)", log)[1]
    assert "bad récord" in quern(*line.split(), status=1).stderr
    assert cluster.list() == ["in"]
    assert not cluster.is_staged(log)


def test_ctrl_c_kills_the_application(quern, cluster, tmp_path):
    cluster.put("in", "x\n")
    lock = tmp_path / "held by the mapper"
    write(
        "map.sh", f"#!/bin/sh\nexec 9>'{lock}.new'; flock 9; mv '{lock}.new' '{lock}'; sleep 600\n"
    )
    job = [*files_of(cluster), "-files", "map.sh", "-mapper", "map.sh", "-numReduceTasks", 0]
    client = quern.start("streaming", *job, *define(mapreduce_job_maps=1), start_new_session=True)
    wait_until(lock.exists, 120)
    os.killpg(client.pid, signal.SIGINT)
    log = client.communicate(timeout=60)[1]

    assert client.returncode == -signal.SIGINT
    assert cluster.application(log)["finalStatus"] == "KILLED"
    assert cluster.list() == ["in"]
    assert not cluster.is_staged(log)
    Program("flock")(lock, "true", timeout=30)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        (define(yarn_resourcemanager_hostname="node1"), "cannot reach YARN's ResourceManager"),
        (
            [*OTHER_SCHEME, *define(fs_defaultFS="other://table")],
            "cannot use the file system in fs.defaultFS: fs.AbstractFileSystem.other.impl",
        ),
        (define(mapreduce_map_memory_mb=200), "mapreduce.map.memory.mb is 200"),
        (define(mapreduce_map_java_opts="-Xmx1g -Xmx200m"), "mapreduce.map.memory.mb is 250"),
        # Only Hadoop expands this, so it shows that its connector would get the settings for S3.
        (define(fs_s3a_proxy_port=202, mapreduce_map_memory_mb="${fs.s3a.proxy.port}"), "is 202"),
    ],
)
def test_a_job_that_cannot_start_is_one_message(quern, cluster, settings, message):
    cluster.put("in", "x\n")
    log = quern("streaming", *files_of(cluster), "-mapper", "cat", *settings, status=1).stderr
    assert message in log
    assert len(log.splitlines()) == 1
    assert cluster.list() == ["in"]


@pytest.mark.long
def test_tasks_may_fail_within_their_share(quern, cluster):
    cluster.put("in/good", "good\n"), cluster.put("in/bad", "bad\n")
    job = [*files_of(cluster), "-mapper", "awk '1; /bad/ { exit 1 }'", "-numReduceTasks", 0]
    job += define(mapreduce_map_maxattempts=1, mapreduce_map_failures_maxpercent=50)
    quern("streaming", *job, *SMALL_CONTAINERS, *define(mapreduce_job_maps=1))
    assert list(cluster.parts().values()) == [b"good\t\n"]


def test_the_hadoop_command_starts_the_client_with_its_own_options(quern, cluster, monkeypatch):
    """As a vendor's hadoop-env.sh sets hdp.version, to which the site's files refer."""
    options = 'HADOOP_OPTS="$HADOOP_OPTS -Dsite.size=201"'
    real = shutil.which("hadoop")
    write("home/bin/hadoop", f'#!/bin/sh\n{options} exec {real} "$@"\n', executable=True)
    monkeypatch.setenv("HADOOP_HOME", str(Path("home").resolve()))
    cluster.put("in", "x\n")
    size = define(mapreduce_map_memory_mb="${site.size}")
    log = quern("streaming", *files_of(cluster), "-mapper", "cat", *size, status=1).stderr
    assert "mapreduce.map.memory.mb is 201" in log
