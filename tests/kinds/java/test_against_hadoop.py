"""The same jar on Quern and on Hadoop's local runner writes the same files."""

import os
import shutil
import zipfile

import pytest
from hadoop import random_words
from java_support import QUICK_POLL, ROOT, jar_of, jobs_jar, libraries, tree
from support import output, write

pytestmark = pytest.mark.slow

FEATURES = (
    "changingCombiner combinerPerPartition partitionByValue grouping markAndReset multipleInputs "
    "multipleOutputs chain threads keyFields controlled counters oldApi "
    "ownSplitsAndCommitter sideData"
).split()


def on_both(java, hadoop, main, *words, options=()):
    """Returns what each wrote and printed."""
    results = []
    for run in (java, hadoop):
        printed = run("jar", jobs_jar(), main, *QUICK_POLL, *options, *words).stdout
        results.append((tree("out"), printed))
        for folder in ("out", "between"):
            shutil.rmtree(folder, ignore_errors=True)
    return results


def write_words():
    write("in/a", random_words(900))
    write("in/b", random_words(400, seed=2))


def test_both_apis_as_user_code_sees_them(java, hadoop):
    write_words()
    write("side/table", "a table\n")
    with zipfile.ZipFile("side/bundle.zip", "w") as bundle:
        bundle.writestr("inside", "unpacked\n")
    (ours, printed), (theirs, hadoop_printed) = on_both(java, hadoop, "Features", *FEATURES)
    assert {name.split("/")[0] for name in ours} == set(FEATURES)
    assert ours == theirs
    assert printed == hadoop_printed


@pytest.mark.parametrize(
    ("first", "count"), [(0, 15), pytest.param(100, 120, marks=pytest.mark.long)]
)
def test_random_keys_comparators_and_combiners(java, hadoop, first, count):
    write("in/a", "one\ntwo\n")
    write("in/b", "three\n")
    (ours, _), (theirs, _) = on_both(java, hadoop, "Randomized", first, count)
    assert sum(name.endswith("_SUCCESS") for name in ours) == count
    assert [name for name in theirs if ours.get(name) != theirs[name]] == []
    assert ours.keys() == theirs.keys()


def test_parquet_and_avro_give_hadoops_records(java, hadoop, monkeypatch):
    write_words()
    jars = libraries("parquet", "avro", "commons-pool", "aircompressor", "zstd")
    monkeypatch.setenv("HADOOP_CLASSPATH", ":".join(jars))
    steps = ("writeParquet", "readParquet", "writeAvro", "readAvro")
    options = ("-libjars", ",".join(jars))
    (ours, _), (theirs, _) = on_both(java, hadoop, "LibraryFormats", *steps, options=options)
    assert ours.keys() == theirs.keys()
    for name in ("readParquet/part-r-00000", "readAvro/part-m-00000"):
        assert ours[name] == theirs[name]
        assert "w499é" in ours[name].decode()


def test_streaming_reads_and_writes_java_formats(java, hadoop, monkeypatch):
    write_words()
    jars = [*libraries("avro"), str(jobs_jar())]
    monkeypatch.setenv("HADOOP_CLASSPATH", ":".join([*jars, *libraries("parquet")]))
    java("jar", jobs_jar(), "LibraryFormats", "writeAvro")
    job = [
        *("-libjars", ",".join(jars), "-input", "out/writeAvro", "-mapper", "cut -c10-"),
        *("-reducer", "cat", "-inputformat", "org.apache.avro.mapred.AvroAsTextInputFormat"),
        *("-outputformat", "LibraryFormats$ByLetter", "-output"),
    ]
    hadoop("streaming", *job, "theirs")
    monkeypatch.delenv("HADOOP_CLASSPATH")
    java("streaming", *job, "ours")
    assert tree("ours") == tree("theirs")
    assert len(tree("ours")) > 3


def test_hadoops_classes_find_the_programs_as_on_a_cluster(java, monkeypatch):
    monkeypatch.setenv("HADOOP_CLASSPATH", *libraries("h2"))
    java("jar", jobs_jar(), "AsOnACluster", "rows")
    assert output("out/rows") == "all\trow 1\nall\trow 2\nall\trow 3\n"


EXAMPLES = ROOT / "examples/java"
TOTALS = "coast\t950\nhills\t1190\n"


def examples_jar():
    return jar_of("examples", sorted(EXAMPLES.glob("*.java")))


def two_halves_of_the_sales():
    """Each map task must find the driver anew."""
    lines = (EXAMPLES / "sales.tsv").read_text().splitlines(keepends=True)
    write("in/a", "".join(lines[:2]))
    write("in/b", "".join(lines[2:]))


def test_the_example_that_ships_side_data_by_options(java):
    two_halves_of_the_sales()
    files = f"{EXAMPLES}/regions.tsv,{EXAMPLES}/prices.sql"
    options = ("-Dquern.threads=1", "-libjars", *libraries("h2"), "-files", files)
    java("jar", examples_jar(), "SalesByRegion", *options, "in", "out")
    assert output() == TOTALS


def test_the_example_that_uses_the_cache_on_the_stand_in_for_hdfs(java):
    two_halves_of_the_sales()
    java("fs", "-put", EXAMPLES / "regions.tsv", "hdfs:///shops.txt")
    java("fs", "-put", "in", *libraries("h2"), "hdfs:///")
    driver = "hdfs:///" + os.path.basename(*libraries("h2"))
    paths = ("hdfs:///shops.txt", EXAMPLES / "prices.sql", driver, "hdfs:///in", "hdfs:///new/out")
    java("jar", examples_jar(), "SalesByRegionFromCache", *paths)
    assert java("fs", "-cat", "hdfs:///new/out/part-*").stdout == TOTALS
