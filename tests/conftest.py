"""Fixtures for tests that use Quern as its users do. QUERN_BUILD names the build to test."""

import os
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest
from hadoop import Cluster, run_hadoop
from java_support import install_hadoop
from support import BUILD, Program

# A shell starts background commands with Ctrl-C ignored, which programs under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """Keeps each test's cache, records and temporary files apart from the user's own."""
    home = tmp_path_factory.mktemp("home")
    for variable in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "XDG_DATA_HOME", "TMPDIR"):
        folder = home / variable.lower()
        folder.mkdir()
        monkeypatch.setenv(variable, str(folder))
    for variable in ("HADOOP_CONF_DIR", "HADOOP_HOME", "HADOOP_PREFIX", "PYTHONUNBUFFERED"):
        monkeypatch.delenv(variable, raising=False)
    return home


@pytest.fixture
def quern(tmp_path, monkeypatch):
    """Runs Quern in an empty folder, which is also the test's working folder."""
    monkeypatch.chdir(tmp_path)
    return Program(BUILD / "quern")


@pytest.fixture
def example(quern):
    """`example("wordcount")` runs that program as `quern` runs Quern."""
    return lambda name: Program(BUILD / "examples" / name)


@pytest.fixture
def temporary_folder():
    return Path(os.environ["TMPDIR"])


@pytest.fixture
def hadoop():
    """Runs Apache Hadoop's own command: in local mode, unless the test also uses `cluster`."""
    return run_hadoop


@pytest.fixture
def java(quern, private_home, monkeypatch):
    """Quern, on a machine with Hadoop installed."""
    install_hadoop(private_home, monkeypatch)
    return quern


@pytest.fixture
def cluster(private_home, monkeypatch):
    """The test cluster, with a new HDFS folder. HDFS and YARN become the test's defaults."""
    if "QUERN_CLUSTER_DIR" not in os.environ:
        pytest.fail("run this test as: scripts/cluster run pytest -m cluster")
    cluster = Cluster(Path(os.environ["QUERN_CLUSTER_DIR"]))
    monkeypatch.setenv("HADOOP_CONF_DIR", str(cluster.home / "conf"))
    return cluster


@pytest.fixture
def open_folder(quern, monkeypatch):
    """A working folder that every user can reach, unlike pytest's own."""
    folder = Path(tempfile.mkdtemp(dir="/tmp", prefix="quern-test-"))
    folder.chmod(0o755)
    monkeypatch.chdir(folder)
    yield folder
    subprocess.run(["chmod", "-R", "u+rwX", folder], check=True)
    subprocess.run(["rm", "-r", folder], check=True)
