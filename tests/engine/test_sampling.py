"""The small job that samples the input for a total order."""

from pathlib import Path

from support import write


def test_the_sampled_keys_are_closed_to_other_users(quern, temporary_folder):
    write("in", "".join(f"{number}\n" for number in range(100)))
    modes = Path("modes").resolve()
    write("map.sh", f"cat; stat -c %a '{temporary_folder}'/.*quern-sample-* >> '{modes}'; true")
    job = ("-files", "map.sh", "-mapper", "sh map.sh", "-totalorder", "-numReduceTasks", 2)
    quern.stream(*job, umask=0)
    assert set(modes.read_text().split()) == {"700"}
