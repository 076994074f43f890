"""Quern as others get it: installed, packaged, or fetched into their build."""

import os
import re
from pathlib import Path

import pytest
from installation_support import (
    build_with_cmake,
    build_with_pkg_config,
    check_cpp_job,
    check_hadoop_commands,
    check_streaming_job,
    pip_install,
    run,
)
from support import BUILD, ROOT, Program

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("quern")]


def check_both_kinds_of_job(quern, wordcount):
    check_streaming_job(quern)
    check_cpp_job(wordcount)


def package(kind):
    run("cpack", "-G", kind, "--config", BUILD / "CPackConfig.cmake", "-B", Path("made").absolute())
    return next(Path("made").glob("quern*"))


def test_an_installed_copy_is_found_by_cmake():
    run("cmake", "--install", BUILD, "--prefix", "first")
    prefix = Path("first").rename("moved").absolute()
    wordcount = build_with_cmake(
        "find_package(quern 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
    check_both_kinds_of_job(prefix / "bin/quern", wordcount)


def test_the_tarball_works_anywhere():
    run("tar", "-xf", package("TGZ"))
    (prefix,) = Path.cwd().glob("quern-*")
    check_both_kinds_of_job(prefix / "bin/quern", build_with_pkg_config(prefix))
    check_hadoop_commands(prefix)


def test_the_debian_package_has_a_manual_page_and_completion():
    deb = package("DEB")
    assert re.search(r"libisal2.*libc6", run("dpkg-deb", "--field", deb, "Depends"))
    run("dpkg-deb", "--extract", deb, "root")
    check_both_kinds_of_job("root/usr/bin/quern", build_with_pkg_config("root"))

    def completions(*words):
        script = """source root/usr/share/bash-completion/completions/quern
            COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)); _quern "$1"; echo "${COMPREPLY[@]}" """
        return run("bash", "-c", script, "bash", "root/usr/bin/quern", *words).split()

    assert completions("streaming", "-numR") == ["-numReduceTasks"]
    assert completions("streaming", "-D", "quern.thr") == ["quern.threads="]
    page = Path("root/usr/share/man/man1/quern.1").read_text()
    assert "streaming" in completions("")
    for command in completions(""):
        assert f".TP\n.B {command}\n" in page


def refusal_to_configure(*options):
    return " ".join(Program("cmake")("-S", ROOT, "-B", "b", *options, status=1).stderr.split())


def test_a_build_with_no_maven_fails_unless_the_java_classes_are_switched_off():
    refusal = refusal_to_configure("-DQUERN_MAVEN=OFF", "-DQUERN_BUILD_PARQUET=OFF")
    assert "apt install maven" in refusal
    run("cmake", "b", re.search(r"-DQUERN_\w+=OFF", refusal)[0])


def test_a_build_names_all_the_packages_that_it_lacks():
    refusal = refusal_to_configure("-DQUERN_LIBRARY_snappy=OFF", "-DQUERN_INCLUDE_archive_h=OFF")
    assert "sudo apt install libsnappy-dev libarchive-dev" in refusal


def test_no_page_installs_it_from_pypi():
    """The name there is not this project's."""
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        assert not re.search(r"(pipx?|tool) install( -\S+)* quern(?![-_])", page.read_text()), page


def head_commit():
    return run("git", "-C", ROOT, "rev-parse", "HEAD").strip()


@pytest.mark.long
@pytest.mark.parametrize("source", ["folder", "git"])
def test_pip_builds_and_installs_it(source):
    unoptimised = {**os.environ, "SKBUILD_CMAKE_BUILD_TYPE": "None"}
    url = f"git+file://{ROOT}@{head_commit()}"
    prefix = pip_install(ROOT if source == "folder" else url, env=unoptimised)
    check_streaming_job(prefix / "bin/quern")
    check_hadoop_commands(prefix)
    run(prefix / "bin/pip", "uninstall", "--yes", "quern")
    assert not [path for path in prefix.rglob("*") if path.is_file() and "quern" in path.name]


@pytest.mark.long
def test_fetch_content_builds_only_the_library_from_a_git_url():
    fetch = f"""include(FetchContent)
        FetchContent_Declare(quern GIT_REPOSITORY file://{ROOT} GIT_TAG {head_commit()})
        FetchContent_MakeAvailable(quern)"""
    check_cpp_job(build_with_cmake(fetch, "-DCMAKE_CXX_FLAGS=-O0"))
    built = Path("b/_deps/quern-build")
    assert not [path for path in built.iterdir() if path.is_file() and os.access(path, os.X_OK)]
    compiled = "".join(path.read_text() for path in built.rglob("unity_*.cxx"))
    assert "src/api/" in compiled
    assert not re.search(r"src/(cli|tools|kinds/streaming|kinds/java)/", compiled)
