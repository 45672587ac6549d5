"""Bad input ends a command with status 2 and a line that names the cause."""

import os
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("check --module a --module b", "--module is given 2 times"),
        ("analyze cycle:5 --eps 1/3 --eps 1/5", "--eps is given 2 times"),
        ("analyze cycle:n=3,n=4", "an argument twice"),
        ("analyze ising-glauber:complete-9999,1", "bytes of memory"),
        ("analyze cycle:5 -o .", "it is a folder"),
        ("check -o nowhere/report.md", "no folder nowhere"),
        ("table cycle --n 1..10**9 -q period", "bytes of memory"),
        ("plot cutoff cycle --n 1..10**9", "bytes of memory"),
        ("search --maximize diameter --graphs 3 --min-size 5", "at least 5"),
    ],
)
def test_the_cause_is_named(command, line, cause):
    result = command(*line.split())
    assert (result.status, result.out) == (2, "") and cause in result.err


def test_options_that_add_up_can_be_repeated(command):
    line = (
        f"analyze cycle:5 --target 1 --target 2 --limit seconds=9 --limit degree=9 --rows {10**30}"
    )
    assert command(*line.split()).status == 0


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe_is_written_to_and_not_replaced(command, tmp_path):
    pipe = tmp_path / "pipe"
    os.mkfifo(pipe)
    reader = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    assert command("analyze", "cycle:3", "-o", pipe).status == 0
    assert pipe.is_fifo() and b"1/3" in os.read(reader, 10**5)
    os.close(reader)


def test_a_closed_pipe_is_not_reported_as_a_refutation():
    reader, writer = os.pipe()
    os.close(reader)
    code = "from exactmix.cli.main import main; main()"
    line = [sys.executable, "-c", code, "table", "--list"]
    result = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE, timeout=60)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, b"")
