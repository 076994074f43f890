import pytest
from support import ROOT, Program


@pytest.mark.long
def test_each_fuzzer_runs_clean_for_a_while():
    report = Program(ROOT / "scripts/fuzz")(10, timeout=1800).stdout
    assert report.count(": Done ") == len(list(ROOT.glob("tests/fuzz/*_fuzzer.cpp")))
