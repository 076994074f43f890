"""Whatever goes wrong, a job gives the right output, or names the cause and leaves none.

A rerun then succeeds, no process remains, and no temporary file outlives that rerun.
"""

import contextlib
import itertools
import os
import random
import re
import resource
import shutil
import signal
import subprocess
import time
import uuid
from collections import Counter
from pathlib import Path

import pytest
from cache_support import make_tar
from support import is_running, output, wait_until, write

SUM = "awk '{ n[$1] += $2 } END { for (k in n) print k, n[k] }' 'OFS=\t'"
SPILL_OFTEN = ("-D", "quern.spill.records=3")


@pytest.fixture(scope="session")
def shim(tmp_path_factory):
    library = tmp_path_factory.mktemp("shim") / "fault_shim.so"
    source = Path(__file__).with_name("fault_shim.cpp")
    subprocess.run(["c++", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


def preloading(shim):
    return {"LD_PRELOAD": str(shim), "ASAN_OPTIONS": "verify_asan_link_order=0"}


class WordCount:
    """A job with two maps, two reducers, side files and an archive, and its right answer."""

    def __init__(self, quern, home):
        self.quern, self.home = quern, home
        self.environment = {**os.environ, "FAULT_TEST": uuid.uuid4().hex}
        self.write_input(files=2, lines=6)
        make_tar("kit.tar", {"sum.sh": f"#!/bin/sh\nexec {SUM}\n".encode()})
        self.set_mapper("")
        os.mkdir("results")

    def write_input(self, files, lines, words=8, length=1):
        generator = random.Random(1)
        self.counts = Counter()
        for number in range(files):
            chosen = [f"w{generator.randrange(words):0{length}}" for _ in range(lines)]
            self.counts.update(chosen)
            write(f"in/{number}", "\n".join(chosen) + "\n")

    def set_mapper(self, prelude):
        write("map.sh", f"#!/bin/sh\n{prelude}\nexec sed 's/$/\t1/'\n")

    def words(self, *options):
        return [
            *("streaming", "-input", "in", "-output", "results/out", "-numReduceTasks", "2"),
            *("-files", "map.sh", "-archives", "kit.tar#kit"),
            *("-mapper", "map.sh", "-reducer", "kit/sum.sh", *options),
        ]

    def run(self, *options, status=None, env=(), **keywords):
        environment = {**self.environment, **dict(env)}
        return self.quern(*self.words(*options), status=status, env=environment, **keywords)

    def start(self, *options):
        return self.quern.start(*self.words(*options), env=self.environment)

    def processes(self):
        token = self.environment["FAULT_TEST"].encode()
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if token in (process / "environ").read_bytes() and is_running(process.name):
                    found.append(int(process.name))
        return found

    def take_right_output(self):
        expected = sorted(f"{word}\t{count}" for word, count in self.counts.items())
        assert sorted(output("results/out").splitlines()) == expected
        assert sorted(os.listdir("results/out")) == ["_SUCCESS", "part-00000", "part-00001"]
        shutil.rmtree("results/out")

    def check_aftermath(self, status, log="", cause=None):
        """`cause` is what a failure must name. A job that was killed may have finished or not."""
        if status == 0 or (status == -signal.SIGKILL and Path("results/out").exists()):
            self.take_right_output()
        elif status != -signal.SIGKILL:
            assert status == 1 and cause is not None and cause in log, log
            assert not Path("results/out").exists(), log
            if kept := re.search("is kept in '(.*)'", log):
                os.rename(kept[1], "results/out")
                self.take_right_output()
        wait_until(lambda: not self.processes(), seconds=10)
        if status != 0 or self.temporary_files():
            self.run(status=0)
            self.take_right_output()
        assert self.temporary_files() == []

    def temporary_files(self):
        cache = self.home / "xdg_cache_home/quern"
        folders = (self.home / "tmpdir", cache / ".staging", cache / "quern1/jobs", Path("results"))
        return [path for folder in folders for path in folder.glob("*")]

    def forget_cache(self):
        cache = self.home / "xdg_cache_home/quern"
        for folder, _, _ in os.walk(cache):
            os.chmod(folder, 0o700)
        shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture
def job(quern, private_home):
    return WordCount(quern, private_home)


def at_every_call(job, shim, kind, cause, *options):
    """Spoils each call in turn. Returns how often each kind of call was spoilt, and failed."""
    mark = Path("mark").resolve()
    spoilt, fatal = Counter(), Counter()
    for number in itertools.count(1):
        job.forget_cache()
        mark.unlink(missing_ok=True)
        fault = {"FAULT_KIND": kind, "FAULT_AT": str(number), "FAULT_MARK": str(mark)}
        result = job.run(*options, env=fault | preloading(shim))
        job.check_aftermath(result.returncode, f"call {number}: {result.stderr}", cause)
        if not mark.is_symlink():
            assert result.returncode == 0
            return spoilt, fatal
        spoilt[os.readlink(mark)] += 1
        fatal[os.readlink(mark)] += result.returncode != 0


@pytest.mark.slow
def test_an_error_at_every_write_rename_and_close(job, shim):
    spoilt, fatal = at_every_call(job, shim, "error", "Input/output error", *SPILL_OFTEN)
    assert {"write", "pwritev", "rename", "renameat2", "close", "mkdir", "fsync"} <= set(spoilt)
    assert 0 < fatal.total() < spoilt.total()  # Retries outlast some.


@pytest.mark.slow
def test_a_disk_that_fills_at_every_moment(job, shim):
    _, fatal = at_every_call(job, shim, "full", "No space left on device", *SPILL_OFTEN)
    assert fatal["write"] and fatal["pwritev"] and fatal["mkdir"]


@pytest.mark.slow
def test_a_flipped_bit_in_every_spill(job, shim):
    spoilt, fatal = at_every_call(job, shim, "flip", "damaged", *SPILL_OFTEN)
    assert fatal == spoilt and spoilt["pwritev"] >= 2


@pytest.mark.slow
def test_kill_9_at_every_call(job, shim):
    spoilt, _ = at_every_call(job, shim, "kill", None)
    assert spoilt["renameat2"] and spoilt["write"]


@pytest.mark.slow
def test_kill_9_at_200_seeded_moments(job):
    job.write_input(files=3, lines=30, words=20)

    def timed():
        job.forget_cache()
        start = time.monotonic()
        job.run(*SPILL_OFTEN, status=0)
        job.take_right_output()
        return time.monotonic() - start

    length = min(timed() for _ in range(3))
    generator = random.Random(9)
    killed = 0
    for _ in range(200):
        job.forget_cache()
        process = job.start(*SPILL_OFTEN)
        time.sleep(generator.uniform(0, length))
        process.kill()
        log = process.communicate()[1]
        killed += process.returncode == -signal.SIGKILL
        job.check_aftermath(process.returncode, log)
    assert killed >= 50


def test_kill_9_of_quern_ends_commands_that_would_run_for_ever(job):
    job.set_mapper(f"sleep 1000 & touch {Path('started').resolve()}; wait")
    process = job.start()
    wait_until(Path("started").exists)
    assert len(job.processes()) >= 3
    process.kill()
    process.communicate()
    job.set_mapper("")
    job.check_aftermath(process.returncode)


def test_a_task_that_is_killed_once_is_retried_and_its_output_dropped(job):
    job.set_mapper(f"mkdir {Path('once').resolve()} 2>/dev/null && echo 'junk\t1' && kill -9 $$")
    result = job.run(status=0)
    assert "signal 9" in result.stderr
    job.check_aftermath(0)


@pytest.mark.parametrize(
    ("prelude", "cause"), [("kill -9 $$", "signal 9"), ("sleep 1000", "mapreduce.task.timeout")]
)
def test_a_task_that_is_always_killed_or_hangs_fails_the_job(job, prelude, cause):
    job.set_mapper(prelude)
    options = ("-D", "mapreduce.task.timeout=300") if "sleep" in prelude else ()
    result = job.run(*options, status=1)
    job.set_mapper("")
    job.check_aftermath(1, result.stderr, cause)


@pytest.mark.slow
def test_a_grandchild_that_holds_the_pipes_does_not_hold_the_job(job):
    job.set_mapper("exec 3<&0; sleep 1000 <&3 &")
    result = job.run(status=1, timeout=30)
    job.set_mapper("")
    job.check_aftermath(1, result.stderr, "held its output open")


@pytest.mark.parametrize("harm", ["truncate -s 7", "truncate -s 0", "rm -f"])
def test_an_input_that_shrinks_or_vanishes(job, harm):
    job.set_mapper(f"{harm} {Path('in/1').resolve()}")
    result = job.run("-D", "quern.threads=1", status=1)
    job.set_mapper("")
    job.write_input(files=2, lines=6)
    job.check_aftermath(1, result.stderr, "in/1")


def test_of_two_jobs_with_one_output_one_wins(job):
    Path("arrived").mkdir()
    arrived = Path("arrived").resolve()
    job.set_mapper(
        f"touch {arrived}/$mapreduce_job_id\n"
        f'until [ "$(ls {arrived} | wc -l)" -ge 2 ]; do sleep 0.01; done'
    )
    racers = [job.start(), job.start()]
    results = sorted((racer.communicate()[1], racer.returncode)[::-1] for racer in racers)
    assert [status for status, _ in results] == [0, 1] and "made by something else" in results[1][1]
    job.take_right_output()
    job.check_aftermath(*results[1], "made by something else")


@pytest.mark.slow
@pytest.mark.parametrize("threads", [2, 32])
def test_64_descriptors_are_enough(job, threads):
    def limit():
        resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64))

    job.write_input(files=150, lines=3, words=50)
    options = ("-D", f"quern.threads={threads}", "-combiner", "kit/sum.sh")
    job.run(*SPILL_OFTEN, *options, status=0, preexec_fn=limit)
    job.take_right_output()


@pytest.mark.slow
@pytest.mark.parametrize("limit_file", ["memory.max", "memory.limit_in_bytes"])
def test_a_job_larger_than_its_control_group_stays_inside_it(quern, shim, limit_file):
    limit = 128 << 20
    write(f"group/{limit_file}", f"{limit}\n")
    version_1 = "4:memory:/job\n" if limit_file == "memory.limit_in_bytes" else ""
    write("group/cgroup", version_1 + "0::/job\n")
    in_group = {"FAULT_GROUP": str(Path("group").resolve()), **preloading(shim)}
    generator = random.Random(1)
    keys = [b"%08x" % generator.getrandbits(32) for _ in range(50_000)]
    with open("in", "wb") as file:
        file.writelines(b"%s\t%s\n" % (key, b"v" * 4000) for key in keys)
    words = ("streaming", "-input", "in", "-output", "out", "-mapper", "cat")
    engine = "$(awk '/^PPid/ { print $2 }' /proc/$PPID/status)"  # The reaper's parent.
    peak = f'sh -c "cut -f1; grep VmHWM /proc/{engine}/status >&2"'
    quern(*words, "-reducer", peak, env={**os.environ, **in_group})
    assert int(re.search(r"VmHWM:\s*(\d+) kB", quern("logs").stdout)[1]) << 10 < limit
    assert output().encode().split() == sorted(keys)
    os.unlink("in")
