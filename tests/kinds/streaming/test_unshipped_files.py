"""Files of the launch folder that a command names, though the job did not ship them."""

import sys
from pathlib import Path

import pytest
from cache_support import make_tar
from support import output, write


@pytest.fixture(autouse=True)
def two_splits(quern):
    write("in/1", "a\n")
    write("in/2", "b\n")


def run(quern, mapper, *options, **keywords):
    return quern.stream("-mapper", mapper, "-numReduceTasks", "0", *options, **keywords)


@pytest.mark.parametrize(
    "mapper",
    [
        "sh -c 'cat > d/tmp ; sleep 0.05; cat d/tmp'",
        "sh -c 'sort -o ./d/tmp && cat d/tmp'",
        "timeout 60 tee d/tmp",
        "tee ../{}/d/tmp",
        "sh tee.sh d/tmp",
        f'{sys.executable} -c \'import sys; print(input(), file=open(sys.argv[1], "w")); '
        "print(open(sys.argv[1]).read().strip())' d/tmp",
    ],
)
def test_a_task_writes_to_a_copy_of_its_own(quern, mapper):
    write("d/tmp", "precious\n")
    write("tee.sh", 'tee "$1"; echo "# more" >>"$0"')
    run(quern, mapper.replace("{}", Path.cwd().name))
    assert output().split() == ["a", "b"]
    assert Path("d/tmp").read_text() == "precious\n" and "\n" not in Path("tee.sh").read_text()


@pytest.mark.parametrize(("size", "executable"), [(1 << 20, False), (10, True)])
def test_a_copy_that_tasks_share_can_be_read_but_not_written(quern, size, executable):
    write("big", bytes(size), executable)
    # The file's mode stops other users from writing. Root's write is found before the commit.
    run(quern, "sh -c 'cat > big && cat big'", status=1)
    assert Path("big").read_bytes() == bytes(size) and not Path("out").exists()
    run(quern, "sh -c 'cat >/dev/null; wc -c < big'")
    assert output().split() == [str(size)] * 2


@pytest.mark.parametrize(
    "mapper",
    [
        "bin/map.py",
        f"{sys.executable} -u -W ignore bin/map.py",
        "env A=1 timeout 60 bin/map.py",
        f"sh -c 'cat | {sys.executable} bin/map.py | cat'",
        "sh bin/map.sh",
    ],
)
def test_a_script_finds_what_lies_beside_it(quern, mapper):
    write("bin/map.py", f"#!{sys.executable}\nimport helper\n", executable=True)
    write("bin/helper.py", "print(input().upper())\n")
    write("bin/map.sh", 'exec "$(dirname "$(readlink -f "$0")")/map.py"\n')
    run(quern, mapper)
    assert output().split() == ["A", "B"]


@pytest.mark.parametrize("side_file", ["-files=kit.tar#d/kit", "-archives=kit.tar#d/kit"])
def test_nothing_is_put_inside_a_side_file(quern, side_file):
    make_tar("kit.tar", {"other": b""})
    write("d/kit/table", "row\n")
    log = run(quern, "cat - d/kit/table", *side_file.split("="), status=1).stderr
    assert "cat: d/kit/table" in log
