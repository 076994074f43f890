"""Helpers shared by the tests."""

import os
import re
import socket
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = (ROOT / os.environ.get("QUERN_BUILD", "build")).resolve()


class Program:
    def __init__(self, path):
        self.path = path

    def __call__(self, *args, status=0, timeout=120, **options):
        """Runs to the end and checks the exit status, unless that is None. Output is text."""
        result = subprocess.run(
            [self.path, *map(str, args)],
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=timeout,
            **options,
        )
        assert status is None or result.returncode == status, result.stderr
        return result

    def stream(self, *args, **options):
        """A Streaming job from `in` to `out`."""
        return self("streaming", "-input", "in", "-output", "out", *args, **options)

    def start(self, *args, **options):
        options.setdefault("stderr", subprocess.PIPE)
        return subprocess.Popen([self.path, *map(str, args)], text=True, **options)


def write(name, content, executable=False):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    if executable:
        path.chmod(0o755)
    return path


def parts(folder="out"):
    """The bytes of each part file, by name."""
    return {path.name: path.read_bytes() for path in sorted(Path(folder).glob("part-*"))}


def output(folder="out"):
    """All the part files, joined, as text."""
    return b"".join(parts(folder).values()).decode(errors="surrogateescape")


def counters(log):
    """The counters that a job printed, by name."""
    lines = (line[2:].rpartition("=") for line in log.splitlines() if line.startswith("\t\t"))
    return {name.strip(): int(value) for name, _, value in lines}


def blocks(page, language):
    """The code blocks of a page of the manual."""
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


def console_steps(session):
    """Each command of a console session, with what the session shows it printing."""
    steps = re.findall(r"^\$ ((?:.*\\\n)*.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", session, re.MULTILINE)
    assert steps
    return [(command.replace("\n> ", "\n"), shown) for command, shown in steps]


def shown_pattern(shown):
    """Matches what a page shows, where `...` stands for anything."""
    return re.compile(
        ".*".join(map(re.escape, re.split(r"(?m)^\.\.\.\n|\.\.\.", shown))), re.DOTALL
    )


def run_console_blocks(page, *, java=False, path=None, messages=False):
    """Runs those of a page's commands that need Java, or the others. Each prints what it shows,
    where `...` stands for anything. With `messages` the page shows standard error and failures."""
    for name in ("examples", "LICENSE"):
        if not os.path.exists(name):
            os.symlink(ROOT / name, name)
    chosen = "".join(block for block in blocks(page, "console") if (" jar " in block) == java)
    path = path or f"{BUILD}:{os.environ['PATH']}:{BUILD}/examples"
    for command, shown in console_steps(chosen):
        script = f"exec 2>&1\n{command}true" if messages else command
        printed = Program("bash")("-c", script, env=os.environ | {"PATH": path}, timeout=900).stdout
        assert shown_pattern(shown).fullmatch(printed), f"{command}{printed}"


@contextmanager
def closed_address():
    """An address on loopback that refuses connections."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{closed.getsockname()[1]}"


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
