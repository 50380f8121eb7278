import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

import placet

CHECKOUT = Path(__file__).resolve().parents[2]


@pytest.fixture
def examples():
    return CHECKOUT / "examples"


@pytest.fixture
def read(examples):
    return lambda name, **options: placet.read(examples / "nets" / name, **options)


@pytest.fixture
def endless():
    """No analysis of this net ends by itself."""
    return placet.parse("var n = 0; tick: p -> p do { n := n + 1 }; <p>")


@pytest.fixture
def script():
    """Runs code in an interpreter of its own, and gives what it prints."""

    def run(code):
        command = [sys.executable, "-c", textwrap.dedent(code)]
        done = subprocess.run(command, capture_output=True, text=True, timeout=120, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run
