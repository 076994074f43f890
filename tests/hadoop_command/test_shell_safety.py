"""`quern fs` loses no file, shows none to a stranger, takes no by-product for data, and ends."""

import os
import re
import resource
import signal
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from support import Program, wait_until, write

CHECKSUM = b"crc\0\0\0\2\0abcd"


@pytest.fixture(autouse=True)
def usual_umask():
    earlier = os.umask(0o022)
    yield
    os.umask(earlier)


def mode_of(path):
    return stat.S_IMODE(os.stat(path).st_mode)


def limit_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))


def trashed(result):
    return Path(re.search(r"kept in the trash at (\S+)\. ", result.stderr)[1])


def traced(quern, *options):
    """The words that run `quern fs` under strace, whose tracing the leak checker cannot bear."""
    return [
        "strace",
        "-o",
        "trace",
        "-E",
        "ASAN_OPTIONS=detect_leaks=0",
        *options,
        quern.path,
        "fs",
    ]


@pytest.fixture
def stopped(quern):
    """Runs `quern fs`, and calls `meanwhile` while it is stopped at its first flush of a file."""

    def run(words, meanwhile):
        stop = ("-f", "-e", "trace=fsync", "-e", "inject=fsync:signal=STOP:when=1")
        shell = subprocess.Popen([*traced(quern, *stop), *words], stderr=subprocess.PIPE, text=True)
        wait_until(lambda: Path("trace").exists() and "stopped by" in Path("trace").read_text())
        os.kill(int(Path("trace").read_text().split()[0]), meanwhile() or signal.SIGCONT)
        return shell.communicate()[1]

    return run


@pytest.mark.parametrize("flags", [[], ["-f", "-skipTrash"]])
def test_rm_keeps_what_is_local_only_by_default(fs, flags):
    write("books/one", "the only copy")
    kept = trashed(fs("-rm", "-r", *flags, "books"))
    assert not Path("books").exists()
    assert (kept / "one").read_text() == "the only copy"
    assert fs("-rm", "-r", kept).stdout == f"Deleted {kept}\n"


@pytest.mark.parametrize("command", ["-put", "-cp", "-moveFromLocal"])
def test_f_keeps_what_is_local_only_by_default(fs, command):
    write("original", "the only copy")
    assert (
        trashed(fs(command, "-f", write("new", "new"), "original")).read_text() == "the only copy"
    )
    assert Path("original").read_text() == "new"


def test_a_pattern_does_not_empty_the_trash(fs, private_home):
    kept = trashed(fs("-rm", write("a", "")))
    fs("-rm", "-r", f"{private_home}/.*", status=1)
    assert kept.exists()


def test_what_is_said_to_be_local_is_deleted(fs, private_home):
    fs("-rm", write("a", "").resolve().as_uri())
    fs("-fs", "file:///", "-rm", write("b", ""))
    assert os.listdir() == [] and not (private_home / ".Trash").exists()


def test_a_trash_that_leads_to_another_mount_is_passed_over(quern, private_home):
    namespace = ["--mount", "--user", "--map-root-user"]
    if Program("unshare")(*namespace, "true", status=None).returncode != 0:
        pytest.skip("this machine allows no namespace")
    os.mkdir("disk")
    script = (
        'mount -t tmpfs none disk && cd disk && export HOME=$PWD && ln -s "$1" .Trash && '
        'echo precious > file && "$0" fs -rm file && find .Trash-* -name file -exec cat {} +'
    )
    result = Program("unshare")(*namespace, "sh", "-c", script, quern.path, private_home)
    assert result.stdout == "precious\n"


def test_a_file_on_another_mount_has_a_trash_there(fs):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        kept = trashed(fs("-rm", write(f"{folder}/file", "the only copy")))
        assert kept.read_text() == "the only copy"
        assert kept.is_relative_to("/dev/shm") or os.stat(folder).st_dev == os.stat(".").st_dev
        kept.unlink()
        os.removedirs(kept.parent)


@pytest.mark.parametrize(
    "variable, folder",
    [("HADOOP_HOME", "etc/hadoop"), ("HADOOP_HOME", "conf"), ("HADOOP_PREFIX", "etc/hadoop")],
)
def test_the_sites_settings_are_found_in_hadoops_home(fs, stand_in, monkeypatch, variable, folder):
    setting = "<property><name>fs.defaultFS</name><value>hdfs:///</value></property>"
    write(f"home/{folder}/core-site.xml", f"<configuration>{setting}</configuration>")
    write(f"home/{folder}/hadoop-env.sh", "")
    monkeypatch.setenv(variable, os.path.abspath("home"))
    fs("-touchz", "remote")
    assert [*stand_in.glob("user/*/remote")] and not Path("remote").exists()
    monkeypatch.setenv("HADOOP_CONF_DIR", os.getcwd())
    fs("-touchz", "local")
    assert Path("local").exists()


def test_a_file_is_not_moved_onto_itself_or_into_a_device(fs, stand_in):
    fs("-put", "-", "hdfs:///file", input="the only copy")
    Path("alias").symlink_to(stand_in)
    for target in ("hdfs:///file", "alias/file", "/dev/null"):
        fs("-moveFromLocal", "-f", stand_in / "file", target, status=1)
    assert (stand_in / "file").read_text() == "the only copy"


def test_two_files_are_not_moved_to_one_name(fs, stand_in):
    fs("-moveFromLocal", "-f", write("a/x", "a"), write("b/x", "b"), "hdfs:///tmp", status=1)
    assert (stand_in / "tmp/x").read_text() + Path("b/x").read_text() == "ab"


def test_a_move_removes_links_but_not_their_targets(fs):
    write("elsewhere/kept", "kept")
    write("tree/a", "a")
    Path("tree/folder").symlink_to("../elsewhere")
    Path("tree/latest").symlink_to("a")
    fs("-moveFromLocal", "tree", "moved")
    assert sorted(os.listdir()) == ["elsewhere", "moved"]
    assert Path("elsewhere/kept").read_text() == Path("moved/folder/kept").read_text()


def test_a_move_keeps_what_arrives_or_changes_meanwhile(stopped):
    def meanwhile():
        write("spool/a", "a, and more")
        write("spool/sub/late", "late")

    write("spool/a", "a")
    write("spool/sub/b", "b")
    errors = stopped(["-moveFromLocal", "spool", "moved"], meanwhile)
    assert "`spool/a': Changed" in errors and "`spool/sub': Files arrived" in errors
    assert Path("spool/a").read_text() == "a, and more"
    assert os.listdir("spool/sub") == ["late"] and os.listdir("moved/sub") == ["b"]


@pytest.mark.parametrize("make", [os.mkfifo, lambda name: os.symlink("nowhere", name)])
def test_what_cannot_be_copied_is_named_and_stops_a_move(fs, make):
    write("logs/a", "a")
    make("logs/odd")
    for words in (["-moveFromLocal", "logs"], ["-getmerge", "logs"], ["-cat", "logs/*"]):
        assert "`logs/odd'" in fs(*words, "target", status=1).stderr
    assert os.listdir() == ["logs"] and sorted(os.listdir("logs")) == ["a", "odd"]
    assert "`logs/odd'" in fs("-put", "logs", "target", status=1).stderr
    assert os.listdir("target") == ["a"]
    fs("-rm", "logs/odd")
    assert os.listdir("logs") == ["a"]


@pytest.mark.parametrize(
    "words, calls",
    [
        ("-moveFromLocal tree/a to", "file rename to unlink"),
        ("-moveFromLocal tree to", "file folder rename to unlink"),
        ("-mv tree/a to", "rename to tree"),
        ("-getmerge tree to/new/a", "to file rename new"),
        ("-mkdir -p to/new/newer", "new to"),
    ],
)
def test_what_is_reported_done_is_on_disk(quern, words, calls):
    def named(line):
        if flushed := re.match(r"fsync\(\d+<(.*)>", line):
            name = Path(flushed[1]).name
            return "file" if re.match(r"\.?a\b", name) else "folder" if name[0] == "." else name
        return re.match("rename|unlink", line)[0]

    write("tree/a", "a")
    os.mkdir("to")
    tracer, *options = traced(quern, "-qq", "-y", "-e", "trace=/^(fsync|rename|unlink)")
    Program(tracer)(*options, *words.split())
    assert [named(line) for line in Path("trace").read_text().splitlines()] == calls.split()


@pytest.mark.parametrize("command", ["-put", "-cp", "-get", "-moveFromLocal", "-getmerge"])
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o644])
def test_a_copy_is_as_private_as_its_source(fs, command, mode):
    write("key", "secret").chmod(mode)
    fs(command, "key", "copy")
    assert mode_of("copy") == mode


def test_a_private_folder_keeps_its_files_private(fs):
    write("closed/file", "secret")
    Path("closed").chmod(0o700)
    os.mkdir("open")
    Path("open/link").symlink_to("../closed/file")
    fs("-put", "closed", "folder")
    fs("-put", "closed/file", "file")
    fs("-put", "open", "linked")
    fs("-put", "closed/file", "closed/beside")
    modes = [mode_of(name) for name in ("folder", "file", "linked", "linked/link", "closed/beside")]
    assert modes == [0o700, 0o600, 0o755, 0o600, 0o644]


def test_another_group_does_not_gain_access(fs):
    groups = {54321} if os.geteuid() == 0 else set(os.getgroups()) - {os.getegid()}
    if not groups:
        pytest.skip("this user has only one group")
    os.chown(write("key", "secret"), -1, groups.pop())
    Path("key").chmod(0o640)
    fs("-put", "key", "copy")
    assert mode_of("copy") == 0o600


def test_chmod_does_not_follow_links_out_of_the_tree(fs):
    write("outside/key", "").chmod(0o600)
    os.mkdir("tree")
    Path("tree/folder").symlink_to("../outside")
    Path("tree/file").symlink_to("../outside/key")
    fs("-chmod", "-R", "777", "tree")
    assert mode_of("outside/key") == 0o600


def test_checksums_and_drafts_are_not_data(fs):
    write("counts/part", "data\n")
    write("counts/.part.crc", CHECKSUM)
    write("counts/.mine.crc", "mine\n")
    write("counts/part._COPYING_", "da")
    fs("-getmerge", "counts", "merged")
    assert Path("merged").read_text() == fs("-text", "counts/*").stdout == "mine\ndata\n"
    assert ".part.crc" not in fs("-ls", "counts", "counts/*").stdout
    assert fs("-cat", "counts/.part.crc").stdout.encode() == CHECKSUM
    fs("-put", "counts", "copy")
    assert sorted(os.listdir("copy")) == [".mine.crc", "part"]
    fs("-moveFromLocal", "counts", "moved")
    assert not Path("counts").exists()


@pytest.mark.parametrize("source, pattern", [("tree/a", "to/*"), ("tree", "to/*/*")])
def test_a_killed_copy_is_never_read(fs, stopped, source, pattern):
    write("tree/a", "once\n")
    os.mkdir("to")
    stopped(["-put", source, "to"], lambda: signal.SIGKILL)
    assert all(name.endswith("._COPYING_") for name in os.listdir("to"))
    fs("-put", source, "to")
    assert fs("-cat", pattern).stdout == "once\n"


def test_the_output_is_not_read_as_input(quern, fs):
    write("out/part", "data\n")
    fs("-getmerge", "out", "out/whole")
    assert "Is also the destination" in fs("-getmerge", "out", "out/whole", status=1).stderr
    with open("out/whole", "w") as whole:
        errors = quern.start("fs", "-cat", "out/*", stdout=whole).communicate()[1]
    assert "Is also the output" in errors and Path("out/whole").read_text() == "data\n"


def test_a_full_disk_names_the_file(fs):
    write("days/monday", "x")
    write("days/tuesday", "x" * 5000)
    assert "tuesday" in fs("-put", "days", "copy", status=1, preexec_fn=limit_files).stderr
    assert os.listdir("copy") == ["monday"]


@pytest.mark.parametrize("flaw", ["full disk", "broken link"])
def test_a_copy_that_lacks_a_file_is_not_marked_as_whole(fs, flaw):
    write("out/_SUCCESS", "")
    write("out/part-0", "x")
    if flaw == "full disk":
        write("out/part-1", "x" * 5000)
    else:
        Path("out/part-1").symlink_to("nowhere")
    fs("-put", "out", "copy", status=1, preexec_fn=limit_files)
    assert os.listdir("copy") == ["part-0"]
    write("out/nowhere", "")
    fs("-put", "out", "whole")
    assert Path("whole/_SUCCESS").exists()


def test_a_folder_that_exists_is_marked_only_once_a_rerun_has_brought_every_file(fs):
    write("out/_SUCCESS", "")
    write("out/part-0", "x")
    write("out/part-1", "x" * 5000)
    fs("-mkdir", "-p", "copies/out")
    fs("-put", "out", "copies", status=1, preexec_fn=limit_files)
    assert os.listdir("copies/out") == ["part-0"]
    assert "File exists" in fs("-put", "out", "copies", status=1).stderr
    assert sorted(os.listdir("copies/out")) == ["_SUCCESS", "part-0", "part-1"]


def test_the_longest_name_can_be_copied(fs):
    fs("-put", write("a", ""), "é" * 127)


@pytest.mark.parametrize("words", ["-put logs copy", "-ls -R logs", "-du -s logs", "-count logs"])
def test_a_loop_of_links_is_named(fs, words):
    write("logs/data", "")
    for name in ("current", "latest"):
        Path("logs", name).symlink_to(".")
    assert "leads back to" in fs(*words.split(), status=1).stderr
    assert len([*Path().glob("copy/**/data")]) <= 1


@pytest.mark.slow
def test_links_that_double_the_routes_are_refused(fs):
    for level in range(30):
        os.mkdir(f"{level}")
        for name in "ab":
            Path(f"{level}/{name}").symlink_to(f"../{level + 1}")
    os.mkdir("30")
    assert "by more than 10,000 routes" in fs("-put", "0", "copy", status=1).stderr
    assert not Path("copy").exists()


def test_a_signal_ends_the_wait_for_a_pipes_reader(quern):
    os.mkfifo("pipe")
    merge = quern.start("fs", "-getmerge", write("source", "x" * 1_000_000), "pipe")
    with open("pipe") as pipe:
        pipe.read(1)
        merge.terminate()
        merge.communicate(timeout=30)
    assert merge.returncode == -signal.SIGTERM
