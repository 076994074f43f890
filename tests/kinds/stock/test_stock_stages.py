"""Binary protocols, and the native versions of Hadoop's mappers and reducers."""

import random
import statistics
import struct
from collections import Counter

import pytest
from format_support import IO, counted, sequence_file, text, typed
from support import counters, output, write

LIB = "org.apache.hadoop.mapred.lib."
LONG_SUM = LIB + "LongSumReducer"
INT_SUM = "org.apache.hadoop.mapreduce.lib.reduce.IntSumReducer"


def emitting(content):
    """Options for a mapper that writes these bytes."""
    write("in/a", "")
    write("bytes", content)
    return "-files", "bytes", "-mapper", "cat bytes"


@pytest.mark.parametrize(
    ("protocol", "content", "message"),
    [
        ("typedbytes", typed(1) + typed(2) + b"\xf0", "byte 10 of a command's output is not valid"),
        ("typedbytes", typed(1), "the output ends inside it"),
        ("typedbytes", b"\7\xff\xff\xff\xff", "a length is -1"),
        ("typedbytes", b"\x09" * 2000, "nested over 1000 deep"),
        ("typedbytes", b"\xff", "stands outside a list"),
        ("rawbytes", b"debug message\n", "belong on standard error"),
        ("rawbytes", counted(b"key") + counted(b"value")[:-1], "the output ends inside it"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_binary_output_fails_the_job(quern, protocol, content, message):
    assert message in quern.stream(*emitting(content), "-io", protocol, status=1).stderr


def test_a_binary_value_may_span_many_reads(quern):
    value = tuple(range(200_000))
    quern.stream(*emitting(typed("k") + typed(value)), "-reducer", "cat", "-io", "typedbytes")
    assert output() == f"k\t{list(value)}\n"


@pytest.mark.parametrize("reducer", [LONG_SUM, "cat"])
def test_a_sum_combiner_folds_a_command_s_text(quern, reducer):
    write("in/a", "rye\t1\noats\t+20\nrye\t-300\n" * 1000)
    log = quern.stream("-mapper", "cat", "-combiner", INT_SUM, "-reducer", reducer).stderr
    assert output() == "oats\t20000\nrye\t-299000\n"
    assert counters(log)["Combine input records"] == 3000
    assert counters(log)["Reduce input records"] == 2


def test_sums_of_typed_integers(quern):
    content = b"".join(typed("k") + typed(number) for number in (1, 2**40, -3))
    quern.stream(*emitting(content), "-Dstream.map.output=typedbytes", "-reducer", LONG_SUM)
    assert output() == f"k\t{2**40 - 2}\n"


def test_a_sum_of_ints_wraps_as_java_s_does_only_if_checks_are_off(quern):
    records = [(text("k"), struct.pack(">i", number)) for number in (2**31 - 1, 2)]
    write("in/a", sequence_file(records, value=IO + "IntWritable"))
    job = ("-inputformat", "SequenceFileInputFormat", "-combiner", INT_SUM, "-reducer", INT_SUM)
    assert "'k' overflows a 32-bit integer" in quern.stream(*job, status=1).stderr
    quern.stream(*job, "-D", "quern.checks=warn")
    assert output() == f"k\t{1 - 2**31}\n"


SUMS = [
    ("", ("-reducer", LONG_SUM)),
    ("", ("-combiner", LONG_SUM, "-reducer", LONG_SUM)),
    ("LongValueSum:", ("-reducer", "aggregate")),
]


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(("function", "args"), SUMS)
def test_a_sum_past_64_bits_stops_the_job(quern, function, args, sign):
    write("in/a", f"{function}k\t{sign * 9 * 10**18}\n" * 2)
    assert "overflows a 64-bit integer" in quern.stream("-mapper", "cat", *args, status=1).stderr


@pytest.mark.parametrize(("function", "args"), SUMS)
def test_a_sum_that_comes_back_into_range_is_exact(quern, function, args):
    write("in/a", f"{function}k\t{9 * 10**18}\n" * 5)
    write("in/b", f"{function}k\t{-9 * 10**18}\n" * 4 + f"{function}k\t7\n")
    quern.stream("-mapper", "cat", *args)
    assert output() == f"k\t{9 * 10**18 + 7}\n"


def test_a_sum_combiner_does_not_hide_a_missing_mapper(quern):
    write("in/a", "x\n")
    log = quern.stream("-mapper", "no-such-program", "-combiner", LONG_SUM, status=1).stderr
    assert "no-such-program" in log and "Running job" not in log


@pytest.mark.parametrize("memory", ["2m", "1g"])
def test_aggregate_counts_more_distinct_values_than_fit_its_memory(quern, memory):
    values = [number * number % 10_007 for number in range(12_000)]
    lines = (f"UniqValueCount:u\t{value}\nValueHistogram:h\t{value}\n" for value in values)
    write("in/a", "".join(lines))
    quern.stream("-mapper", "cat", "-reducer", "aggregate", "-D", f"quern.memory={memory}")
    counts = sorted(Counter(values).values())
    unique, histogram = (line.split("\t")[1:] for line in output().splitlines())
    assert unique == [str(len(counts))]
    expected = [len(counts), counts[0], counts[len(counts) // 2], counts[-1]]
    expected += [statistics.mean(counts), statistics.pstdev(counts)]
    assert list(map(float, histogram)) == pytest.approx(expected)


@pytest.mark.parametrize("combiner", [(), ("-combiner", LONG_SUM)])
def test_stock_reducers_group_the_keys_that_the_comparator_ties(quern, combiner):
    write("in/a", "7\t1\n07\t2\n10\t4\n7\t8\n")
    done = quern.stream(
        *("-mapper", "cat", "-reducer", LONG_SUM, *combiner),
        *("-D", f"mapreduce.job.output.key.comparator.class={LIB}KeyFieldBasedComparator"),
        *("-D", "mapreduce.partition.keycomparator.options=-n"),
    )
    assert output() == "7\t11\n10\t4\n"
    assert counters(done.stderr)["Reduce input groups"] == 2


@pytest.mark.slow
def test_the_first_of_tied_keys_names_their_group_however_small_the_combiners_table(quern):
    generator = random.Random(1)
    numbers = [generator.getrandbits(generator.randint(1, 19)) for _ in range(400_000)]
    write("in/a", "".join(f"{number // 64}x{number}\t1\n" for number in numbers))
    first = {number // 64: number for number in reversed(numbers)}
    quern.stream(
        *("-inputformat", "KeyValueTextInputFormat", "-mapper", f"{LIB}IdentityMapper"),
        *("-combiner", LONG_SUM, "-reducer", LONG_SUM, "-Dquern.memory=4m", "-Dquern.threads=1"),
        *("-D", f"mapreduce.job.output.key.comparator.class={LIB}KeyFieldBasedComparator"),
        *("-D", "mapreduce.partition.keycomparator.options=-n", "-D", "mapreduce.job.maps=1"),
    )
    assert output().split()[::2] == [f"{rank}x{first[rank]}" for rank in sorted(first)]


def test_aggregate_adds_doubles_in_input_order_whatever_the_splits(quern):
    numbers = [0.1 * number**3 for number in range(500)]
    write("in/a", "".join(f"DoubleValueSum:k\t{number!r}\n" for number in numbers))
    quern.stream("-mapper", "cat", "-reducer", "aggregate", "-D", "mapreduce.job.maps=7")
    total = 0.0
    for number in numbers:
        total += number
    assert float(output().removeprefix("k\t")) == total


@pytest.mark.parametrize(
    ("line", "args", "message"),
    [
        ("k\t1.5", ("-combiner", LONG_SUM), "the value '1.5' of the key 'k' is not a whole number"),
        ("k\t", ("-reducer", LONG_SUM), "the value '' of the key 'k' is not a whole number"),
        ("Sum:k\t1", ("-reducer", "aggregate"), "there are LongValueSum, LongValueMax"),
        ("DoubleValueSum:k\t1,5", ("-reducer", "aggregate"), "'1,5' of the key"),
        ("k", ("-reducer", "com.example.LongSumReducer"), "Quern has IdentityReducer, LongSum"),
        (
            "k",
            (
                "-reducer",
                LIB + "FieldSelectionMapReduce",
                "-Dreduce.output.key.value.fields.spec=a:1",
            ),
            "must be like 3,0-1:2-",
        ),
    ],
)
def test_refusals(quern, line, args, message):
    write("in/a", line + "\n")
    assert message in quern.stream("-mapper", "cat", *args, status=1).stderr


def test_the_separator_of_field_selection_is_plain_text(quern):
    write("in/a", "10.0.3.7\n")
    quern.stream(
        *("-mapper", LIB + "FieldSelectionMapReduce", "-D", "mapred.data.field.separator=."),
        *("-D", "map.output.key.value.fields.spec=3,0:1-2"),
    )
    assert output() == "7.10\t0.3\n"
