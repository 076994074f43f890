"""The tests of hadoop-mapreduce-client-jobclient that submit jobs to the local runner."""

import re

import pytest
from java_support import confined, libraries
from support import BUILD

pytestmark = [pytest.mark.slow, pytest.mark.long]

CLASSES = """
fs.slive.TestSlive
mapred.TestCollect
mapred.TestComparators
mapred.TestFieldSelection
mapred.TestFileOutputFormat
mapred.TestJavaSerialization
mapred.TestLineRecordReaderJobs
mapred.TestLocalJobSubmission
mapred.TestLocalMRNotification
mapred.TestMapOutputType
mapred.TestMapRed
mapred.TestOldCombinerGrouping
mapred.TestReporter
mapred.TestTaskCommit
mapred.TestUserDefinedCounters
mapred.jobcontrol.TestJobControl
mapred.jobcontrol.TestLocalJobControl
mapred.lib.TestChainMapReduce
mapred.lib.TestKeyFieldBasedComparator
mapred.lib.TestMultipleOutputs
mapred.lib.TestMultithreadedMapRunner
mapred.lib.aggregate.TestAggregates
mapreduce.TestLocalRunner
mapreduce.TestMROutputFormat
mapreduce.TestMapCollection
mapreduce.TestMapReduce
mapreduce.TestMapperReducerCleanup
mapreduce.TestNewCombinerGrouping
mapreduce.TestValueIterReset
mapreduce.lib.aggregate.TestMapReduceAggregates
mapreduce.lib.chain.TestChainErrors
mapreduce.lib.chain.TestMapReduceChain
mapreduce.lib.chain.TestSingleElementChain
mapreduce.lib.db.TestDataDrivenDBInputFormat
mapreduce.lib.fieldsel.TestMRFieldSelection
mapreduce.lib.input.TestLineRecordReaderJobs
mapreduce.lib.input.TestMultipleInputs
mapreduce.lib.jobcontrol.TestMapReduceJobControl
mapreduce.lib.jobcontrol.TestMapReduceJobControlWithMocks
mapreduce.lib.map.TestMultithreadedMapper
mapreduce.lib.output.TestMRMultipleOutputs
mapreduce.lib.partition.TestMRKeyFieldBasedComparator
""".split()

FAILING = {
    # These read static fields that tasks wrote, which works on no cluster.
    "mapred.TestCollect": {"testCollect"},
    "mapreduce.TestMapperReducerCleanup": {
        "testMapCleanup",
        "testReduceCleanup",
        "testJobSuccessCleanup",
    },
    # Quern does not encrypt spills.
    "mapred.TestLocalJobSubmission": {"testLocalJobEncryptedIntermediateData"},
    # A reducer's progress moves with each batch, and not with each record.
    "mapred.TestReporter": {"testReporterProgressForMRJob"},
    # Quern has no counter of the garbage collector's time, and takes no count of threads from
    # mapreduce.local.map.tasks.maximum.
    "mapreduce.TestLocalRunner": {"testGcCounter", "testInvalidMultiMapParallelism"},
}
"""The tests that pass on Hadoop and not here, by class."""


@pytest.mark.parametrize("name", CLASSES)
def test_it_passes(java, monkeypatch, name):
    needed = (
        "hadoop-",
        "junit",
        "hamcrest",
        "assertj",
        "mockito",
        "byte-buddy",
        "objenesis",
        "hsqldb",
    )
    monkeypatch.setenv("HADOOP_CLASSPATH", ":".join(libraries(*needed)))
    failing = FAILING.get(name, set())
    words = (BUILD / "hadoop/bin/hadoop", "org.junit.runner.JUnitCore", f"org.apache.hadoop.{name}")
    printed = confined(*words, status=1 if failing else 0, timeout=900).stdout
    assert set(re.findall(r"^\d+\) (\w+)\(", printed, re.M)) == failing
    assert re.search(r"^(OK \(|Tests run: )[1-9]", printed, re.M)
