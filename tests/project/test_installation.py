"""Quern as others get it: installed, packaged, or fetched into their build."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from support import BUILD, ROOT, Program, output, write

pytestmark = pytest.mark.slow

PROJECT = """cmake_minimum_required(VERSION 3.22)
project(job CXX)
{}
add_executable(wordcount wordcount.cpp)
target_link_libraries(wordcount PRIVATE quern::quern)
"""


def run(*words, **options):
    result = subprocess.run(list(map(str, words)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(autouse=True)
def a_users_folder(quern):
    write("in", "to be or not to be\n")
    shutil.copy(ROOT / "examples/wordcount.cpp", ".")


def build_with_cmake(how_to_find, *options):
    write("CMakeLists.txt", PROJECT.format(how_to_find))
    run("cmake", "-B", "b", "-G", "Ninja", *options)
    run("cmake", "--build", "b", "--parallel", os.cpu_count())
    return "b/wordcount"


def build_with_pkg_config(prefix):
    (description,) = Path(prefix).rglob("quern.pc")
    flags = run("pkg-config", "--cflags", "--libs", description).split()
    run("c++", "-std=c++20", "wordcount.cpp", *flags, "-o", "wordcount")
    return "./wordcount"


def check_both_kinds_of_job(quern, wordcount):
    Program(quern).stream("-mapper", "wc -w")
    assert output() == "6\t\n"
    Program(wordcount)("in", "counts")
    assert output("counts") == "be\t2\nnot\t1\nor\t1\nto\t2\n"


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
    assert run(prefix / "libexec/quern/hadoop/bin/hadoop", "version").startswith("Hadoop 3")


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


@pytest.mark.long
def test_fetch_content_builds_it_from_a_git_url():
    commit = run("git", "-C", ROOT, "rev-parse", "HEAD").strip()
    fetch = f"""include(FetchContent)
        FetchContent_Declare(quern GIT_REPOSITORY file://{ROOT} GIT_TAG {commit})
        FetchContent_MakeAvailable(quern)"""
    wordcount = build_with_cmake(
        fetch, "-DCMAKE_CXX_FLAGS=-O0", "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0"
    )
    check_both_kinds_of_job("b/_deps/quern-build/quern", wordcount)
