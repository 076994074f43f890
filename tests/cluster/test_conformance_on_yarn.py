"""A sample of the conformance cases, with their files in HDFS and their tasks on YARN."""

import shlex
import sys
from pathlib import Path

import pytest
from support import ROOT, Program

pytestmark = [pytest.mark.cluster, pytest.mark.long]

CASES = """
    cache/archives-tar-kinds cache/archives-zip-and-jar cache/cache-in-mapper-combiner-and-reducer
    cache/cachefile-and-cachearchive cache/duplicate-link-name-first-wins cache/files-directory
    cache/libjars-accepted
    core/cmdenv core/combiner-sum core/comparator-several-keys core/damaged-gzip-fails
    core/empty-input-folder core/gzip-input core/input-globs core/job-settings-in-environment
    core/lazy-output core/partitioner-first-field core/hash-partitioning
    core/input-line-endings-and-bom core/reporter-counters-and-status
    formats/aggregate formats/bzip2-across-small-splits formats/combine-text-maxsize
    formats/gzip-output formats/n-lines-per-task formats/sequence-file-blocks-and-sync-marks
    formats/typed-bytes
""".split()


@pytest.mark.parametrize("case", CASES)
def test_case(quern, cluster, case):
    command = [sys.executable, Path(__file__).with_name("on_hdfs.py"), quern.path, "streaming"]
    # The cases were recorded in local mode, where these are the defaults.
    command += ["-D", "mapreduce.job.maps=1", "-D", "mapreduce.map.maxattempts=1"]
    folder = ROOT / "tests/conformance"
    check = [folder / "check.py", "streaming", "--command", shlex.join(map(str, command))]
    result = Program(sys.executable)(*check, folder / f"streaming/{case}.json", status=None)
    assert result.stdout == "1 passed, 0 failed\n"
