"""A folder whose listing fails is never taken for one with fewer files."""

import os
import subprocess
from pathlib import Path

from support import write


def test_a_part_file_that_cannot_be_listed_fails_the_job(quern):
    shim = Path("listing_shim.so").resolve()
    source = Path(__file__).with_name("listing_shim.cpp")
    subprocess.run(["c++", "-shared", "-fPIC", "-o", shim, source, "-ldl"], check=True)
    write("in", "a\n")
    faulty = {
        "LD_PRELOAD": str(shim),
        "ASAN_OPTIONS": "verify_asan_link_order=0",
        "SHIM_UNREADABLE": "part-00000",
    }
    log = quern.stream("-mapper", "cat", env=os.environ | faulty, status=1).stderr
    assert "cannot list" in log and "Input/output error" in log
    assert not Path("out").exists()
