"""`quern fs` beside Hadoop's own FsShell, on the test cluster."""

import bz2
import gzip
import os
import re
import shlex
import shutil
import string
import struct
import subprocess
from pathlib import Path

import pytest
from format_support import IO, sequence_file, text
from hadoop import run_java
from support import write

pytestmark = pytest.mark.cluster
HERE = Path(__file__).parent


def lay_out(folder):
    pairs = [(text(key), struct.pack(">i", 7)) for key in ("one", "two")]
    files = {
        "one.txt": "one\n",
        "old.txt": "old\n",
        "two words": "spaced\n",
        "empty.txt": "",
        "long.txt": "".join(f"line {number}\n" for number in range(400)),
        "words.gz": gzip.compress(b"gzipped\n", mtime=0),
        "gzip-inside": gzip.compress(b"known by its first bytes\n", mtime=0),
        "words.bz2": bz2.compress(b"bzipped\n"),
        "pairs.seq": sequence_file(pairs, value=IO + "IntWritable"),
        "moved/file": "moved\n",
        "tree/part-0": "zero\n",
        "tree/part-1": "no newline",
        "tree/_SUCCESS": "",
        "tree/sub/leaf": "leaf\n",
    }
    for name, content in files.items():
        write(folder / name, content)
    os.utime(folder / "old.txt", (1_500_000_000, 1_400_000_000))
    (folder / "old.txt").chmod(0o604)


def commands(cluster, local):
    places = {"H": cluster.path("top"), "R": f"../..{cluster.path('top')}", "L": local}
    for line in (HERE / "shell_commands.txt").read_text().splitlines():
        if not line.startswith("#"):
            words = shlex.split(string.Template(line).substitute(places))
            yield words[1:] if words[0] == "as" else [cluster.user, *words]


def comparable(words, status, out, err):
    """Without the time of day, and without the usage that follows a wrong command line."""
    out = re.sub(rb"(?!2014)\d{4}-\d\d-\d\d \d\d:\d\d(:\d\d)?", b"TIME", out)
    # Hadoop walks a local folder in whatever order the disk gives.
    order = sorted if any(word.endswith("/local/tree") for word in words) else list
    return (
        status,
        order(out.splitlines(True)),
        order(err.splitlines()[: 1 if status == 255 else None]),
    )


def by_hadoop(lines):
    write("commands", "".join("\t".join(words) + "\n" for words in lines))
    answers = run_java(HERE / "ManyCommands.java", "commands")
    for words, answer in zip(lines, answers.splitlines(), strict=True):
        code, out, err = answer.split("\t")
        yield comparable(words, int(code), bytes.fromhex(out), bytes.fromhex(err))


def by_quern(quern, lines):
    for user, *words in lines:
        done = subprocess.run(
            [quern.path, "fs", *words],
            input=b"piped\n",
            capture_output=True,
            env=os.environ | {"HADOOP_USER_NAME": user},
        )
        yield comparable(words, done.returncode, done.stdout, done.stderr)


def test_output_messages_exit_codes_and_files_are_hadoops(quern, cluster, tmp_path):
    local = tmp_path / "local"
    lines = list(commands(cluster, local))

    def outcome(run):
        lay_out(local)
        cluster.webhdfs("PUT", "top", "MKDIRS")
        answers = list(run(lines))
        files = (path for path in local.rglob("*") if path.is_file() and path.suffix != ".crc")
        left = {path: path.read_bytes() for path in files}
        cluster.webhdfs("DELETE", "top", "DELETE", recursive="true")
        shutil.rmtree(local)
        return answers, left

    theirs, their_files = outcome(by_hadoop)
    ours, our_files = outcome(lambda lines: by_quern(quern, lines))
    differences = [
        f"{shlex.join(words)}\n  Hadoop: {hadoops}\n  Quern:  {querns}"
        for words, hadoops, querns in zip(lines, theirs, ours, strict=True)
        if hadoops != querns
    ]
    assert not differences, "\n".join(differences)
    assert our_files == their_files


def test_rm_uses_the_trash_in_hdfs(quern, cluster):
    path = cluster.put("doomed", "precious\n")
    result = quern("fs", "-D", "fs.trash.interval=60", "-rm", path)
    in_trash = f"/user/{cluster.user}/.Trash/Current{path}"
    assert f"Moved: '{cluster.uri(path)}' to trash at: {cluster.uri(in_trash)}" in result.stderr
    assert cluster.list() == []
    assert cluster.read(in_trash) == b"precious\n"
    assert quern("fs", "-D", "fs.trash.interval=60", "-rm", in_trash).stdout.startswith("Deleted")
