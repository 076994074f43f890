"""Jobs and `quern fs` on S3 give what they give on local files."""

import gzip
import json
import os
import random
import subprocess
import tempfile
import threading
from pathlib import Path

import pytest
from hadoop import random_words
from support import Program, output, parts, write

ODD_NAMES = ["a b", "a+b", "a%20b", "100%", "日本語", "dt=1&x;y?z#w", "<'\">", "a\rb", "~a:b,c"]


def test_a_job_reads_writes_and_takes_side_files_with_no_java(quern, s3):
    text = random_words(40_000)
    s3.put("in/text", text)
    s3.put("in/more.gz", gzip.compress(b"zipped\n"))
    s3.put("in/empty", "")
    s3.put("in/", "")
    s3.put("in/old_$folder$", "")
    mapper = s3.put("map.sh", "#!/bin/sh\nexec /bin/cat\n")
    job = ("-Dfs.s3a.block.size=50k", "-files", mapper, "-mapper", "map.sh", "-numReduceTasks", 2)
    places = ("-input", f"s3://{s3.name}/in", "-output", f"s3n://{s3.name}/new/out")
    quern("streaming", *job, *places, env=os.environ | {"JAVA_HOME": "/nowhere"})

    write("in", text + "zipped\n")
    quern.stream("-mapper", "cat", "-numReduceTasks", 2)
    assert s3.objects("new") == [f"new/out/{name}" for name in ("_SUCCESS", *parts())]
    assert {name: s3.read(f"new/out/{name}") for name in parts()} == parts()
    assert s3.uploads() == [] and s3.gateway.operations("copy") == []
    writes = [call for call in s3.gateway.calls if call.method in ("PUT", "POST")]
    assert writes[-1].key == "new/out/_SUCCESS"


def test_a_file_of_several_parts_goes_up_and_comes_back(quern, s3):
    data = random.Random(1).randbytes(11 << 20)
    quern("fs", "-put", write("big", data), s3.uri("big"))
    assert len(s3.gateway.operations("part")) == 3 and s3.objects() == ["big"]
    quern("fs", "-get", s3.uri("big"), "copy")
    assert Path("copy").read_bytes() == data and len(s3.gateway.operations("get")) > 4


@pytest.mark.slow
def test_more_tasks_than_cores_write_at_once_unless_the_threads_are_given(quern, s3):
    two_cores = ",".join(map(str, sorted(os.sched_getaffinity(0))[:2]))

    def begins_with_three(maps, output, *options):
        for number in range(maps):
            write(f"in/{number}", "x\n")
        here = tempfile.mkdtemp()
        wait = f"touch {here}/$$; until set -- {here}/*; [ $# -ge 3 ]; do sleep 0.01; done; cat"
        job = ["-Dmapreduce.map.maxattempts=1", "-Dmapreduce.task.timeout=20000", *options]
        job += ["-input", "in", "-output", output, "-mapper", f"sh -c '{wait}'", "-reducer", "NONE"]
        result = Program("taskset")("-c", two_cores, quern.path, "streaming", *job, status=None)
        return "timed out" not in result.stderr

    # On any file system, a phase's last tasks start together if the machine has room for them.
    if not begins_with_three(3, "out"):
        pytest.skip("needs two cores, and the memory for a third task")
    assert begins_with_three(6, s3.uri("out"))
    assert s3.read("out/part-00005") == b"x\t\n"
    bound = "-Dquern.threads=2", "-Dmapreduce.task.timeout=500"
    assert not begins_with_three(6, s3.uri("bound"), *bound)


@pytest.mark.slow
def test_a_cpp_job(example, s3):
    example("wordcount")(s3.put("in", "b a b\n"), s3.uri("out"))
    assert s3.objects() == ["in", "out/_SUCCESS", "out/part-r-00000"]
    assert s3.read("out/part-r-00000") == b"a\t1\nb\t2\n"


@pytest.mark.slow
def test_splits_are_cut_at_the_block_size_of_s3a(quern, s3):
    s3.put("in", bytes(36 << 20))
    plan = json.loads(quern("splits", "--json", "-Dmapreduce.job.maps=1", s3.uri("in")).stdout)
    assert [split["length"] for split in plan["splits"]] == [32 << 20, 4 << 20]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["in.csv", "in.parquet"])
def test_rows_are_read_in_several_splits(quern, s3, name):
    import pyarrow as pa
    from pyarrow import csv, parquet

    rows = [{"id": str(n), "note": f'line one\nline "{n}", two'} for n in range(9000)]
    csv.write_csv(pa.Table.from_pylist(rows), "in.csv")
    parquet.write_table(pa.Table.from_pylist(rows), "in.parquet", row_group_size=2000)
    source = ("-input", s3.put(name, Path(name).read_bytes()), "-inputformat", name[3:])
    job = ("-Dfs.s3a.block.size=50k", "-mapper", "cat", "-numReduceTasks", 0, "-output", "out")
    quern("streaming", *source, *job)
    found = [json.loads(line) for line in output().splitlines()]
    assert len(parts()) > 2 and sorted(found, key=lambda row: int(row["id"])) == rows


@pytest.mark.unsanitized
def test_only_a_job_on_s3_loads_its_libraries(quern, s3):
    def loads(source):
        job = ("streaming", "-input", source, "-output", "-", "-mapper", "cat")
        log = quern(*job, env=os.environ | {"LD_DEBUG": "files"}).stderr
        return {name for name in ("libcurl", "libcrypto") if f"file={name}" in log}

    assert loads(write("in", "x\n")) == set()
    assert loads(s3.put("in", "x\n")) == {"libcurl", "libcrypto"}


@pytest.mark.slow
def test_keys_with_odd_characters(quern, s3):
    for name in ODD_NAMES:
        s3.put(f"in é+%/{name}/{name}", f"{name.encode().hex()}\n")
    recursive = "-Dmapreduce.input.fileinputformat.input.dir.recursive=true"
    places = ("-input", s3.uri("in é+%"), "-output", s3.uri("out é+%41"))
    quern("streaming", recursive, *places, "-mapper", "cat")
    assert s3.read("out é+%41/part-00000").decode().split() == sorted(
        name.encode().hex() for name in ODD_NAMES
    )
    assert not any(call.target.count("dt%3D") for call in s3.gateway.operations("list"))
    quern("fs", "-get", s3.uri("in é+%"), "copy")
    assert sorted(os.listdir("copy")) == sorted(ODD_NAMES)
    quern("fs", "-rm", "-r", s3.uri("in é+%"))
    assert s3.objects("in") == []


@pytest.mark.slow
@pytest.mark.parametrize("key", ["in//a", "in/../a", "in/./a"])
def test_a_key_that_no_path_can_name_is_not_passed_over(quern, s3, key):
    page = f"<Contents><Key>{key}</Key><Size>1</Size></Contents><IsTruncated>false</IsTruncated>"
    reply = 200, {}, f"<ListBucketResult>{page}</ListBucketResult>".encode()
    s3.gateway.fault = lambda call: call.operation == "list" and reply
    job = ("-input", s3.uri("in"), "-output", "out", "-mapper", "cat")
    assert f"no path can name '{s3.uri(key)}'" in quern("streaming", *job, status=1).stderr


@pytest.mark.slow
def test_a_listing_of_several_pages(quern, s3):
    names = [f"in/{number:04}" for number in range(1005)]
    for name in names:
        s3.put(name, "")
    assert quern("fs", "-ls", "-C", s3.uri("in")).stdout.split() == [s3.uri(key) for key in names]
    assert any("continuation-token" in call.target for call in s3.gateway.calls)


@pytest.mark.slow
@pytest.mark.parametrize("packed", ["true", "false"])
def test_small_files_are_fetched_many_at_once(quern, s3, packed):
    for number in range(30):
        s3.put(f"in/{number:02}", f"{number:02}\n")
    meeting = threading.Barrier(20)

    def meet(call):
        if call.operation == "get" and call.key >= "in/10":
            meeting.wait(60)

    s3.gateway.fault = meet
    job = ("-Dquern.threads=1", f"-Dquern.input.pack={packed}", "-mapper", "cat")
    quern("streaming", *job, "-input", s3.uri("in"), "-output", "out")
    assert output().split() == [f"{number:02}" for number in range(30)] and not meeting.broken


@pytest.mark.slow
@pytest.mark.parametrize("change", ["replaced", "removed"])
def test_an_object_that_changes_under_the_job_fails_it(quern, s3, change):
    s3.put("in", "old\n" * 1_000_000)

    def change_it(call):
        if call.operation == "get" and not call.headers["range"].startswith("bytes=0-"):
            s3.client.delete_object(Bucket=s3.name, Key="in")
            if change == "replaced":
                s3.put("in", "new\n" * 1_000_000)

    s3.gateway.fault = change_it
    job = ("-Dfs.s3a.connection.maximum=1", "-input", s3.uri("in"), "-output", "out")
    assert f"was {change}" in quern("streaming", *job, "-mapper", "cat", status=1).stderr
    assert not Path("out").exists()


@pytest.mark.slow
def test_files_by_key_and_files_that_tasks_add(quern, s3):
    """With so little memory, all but one of the open files wait on the disk."""
    write("in", "".join(f"k{number % 4}\t{number}\n" for number in range(8)))
    extra = f"echo hi | {quern.path} fs -put - $mapreduce_task_output_dir/extra"
    job = ("-Dquern.output.by.key=true", "-Dquern.memory=16m", "-Dmapreduce.job.maps=1")
    places = ("-input", "in", "-output", s3.uri("out"))
    quern("streaming", *job, *places, "-mapper", f"sh -c 'cat; {extra}'", "-numReduceTasks", 0)
    assert s3.objects() == [
        "out/_SUCCESS",
        "out/extra",
        *(f"out/k{n}/part-00000" for n in range(4)),
    ]
    assert s3.read("out/k1/part-00000") == b"1\n5\n" and s3.read("out/extra") == b"hi\n"


@pytest.mark.slow
@pytest.mark.unsanitized
def test_memory_stays_within_the_budget_for_an_object_ten_times_its_size(quern, s3):
    def peak_mb(lines):
        source = s3.put(f"in{lines}", (b"x" * 1022 + b"\t\n") * lines)
        job = ("-Dquern.memory=16m", "-mapper", "cat", "-numReduceTasks", "0", "-input", source)
        words = [quern.path, "streaming", *job, "-output", s3.uri(f"out{lines}")]
        subprocess.run(["/usr/bin/time", "-f", "%M", "-o", "peak", *words], check=True)
        return int(Path("peak").read_text()) >> 10

    assert peak_mb(160 << 10) - peak_mb(1) <= 16
    assert sum(len(s3.read(key)) for key in s3.objects("out163840/")) == 160 << 20


@pytest.mark.slow
def test_the_everyday_fs_commands(quern, s3):
    def fs(*words, **options):
        return quern("fs", f"-Dfs.defaultFS={s3.uri()}", *words, **options)

    write("tree/_SUCCESS", "")
    write("tree/a", "one\n")
    write("tree/sub/b", "two\n")
    os.mkdir("tree/void")
    fs("-mkdir", "-p", "/x/y")
    fs("-put", "tree", "/x/y")
    assert s3.gateway.operations("put")[-1].key == "x/y/tree/_SUCCESS"
    assert "File exists" in fs("-put", "tree/a", "/x/y/tree/sub/b", status=1).stderr
    fs("-put", "-f", "-", "/x/y/tree/a", input="uno\n")
    fs("-put", "tree/a", "/no/such/folder/a")
    assert s3.gateway.operations("copy") == []
    fs("-mv", "/x/y/tree", "/moved")
    fs("-cp", "/moved/a", "/moved/c")
    fs("-touchz", "/moved/z")
    assert fs("-cat", "/moved/[ac]", "/moved/*/b").stdout == "uno\nuno\ntwo\n"
    assert fs("-tail", "/moved/a").stdout == "uno\n"
    assert fs("-count", "/moved").stdout.split()[:3] == ["3", "5", "12"]
    assert fs("-find", "/moved", "-name", "[bc]").stdout.split() == ["/moved/c", "/moved/sub/b"]
    for refused in (("-appendToFile", "tree/a"), ("-truncate", "1")):
        assert "not supported" in fs(*refused, "/moved/a", status=1).stderr
    fs("-test", "-d", "/moved/void")
    fs("-test", "-e", "/x/y/tree", status=1)
    assert "not empty" in fs("-rmdir", "/moved", status=1).stderr
    fs("-rmdir", "/moved/void")
    fs("-getmerge", "/moved", "merged")
    assert Path("merged").read_text() == "uno\nuno\n"
    assert "No such file" in fs("-cat", "/mov", status=1).stderr
    fs("-rm", "-r", "/moved", "/x", "/no")
    assert s3.objects() == []
    assert "bucket does not exist" in quern("fs", "-ls", "s3a://no-bucket/x", status=1).stderr
