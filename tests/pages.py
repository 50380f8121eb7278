"""Checks that a page of the manual shows files and output as they are.

A block that opens with ```LANGUAGE FILE must hold that file. In a ```console checked block, each
line that begins with `$ ` is run in the current folder, and must print the lines that follow it.

Usage: pages.py PAGE...
"""

import difflib
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path


def comparisons(page: str) -> Iterator[tuple[str, str, str]]:
    """Each thing that the page shows: its name, the page's text, and the real text."""
    for heading, body in re.findall(r"^```(.*)\n((?s:.*?))^```$", page, re.MULTILINE):
        match heading.split():
            case ["console", "checked"]:
                for step in re.split(r"^\$ ", body, flags=re.MULTILINE)[1:]:
                    command, _, shown = step.partition("\n")
                    ran = subprocess.run(
                        ["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
                    )
                    yield command, shown, ran.stdout
            case [_, file]:
                yield file, body, Path(file).read_text()


def main() -> int:
    status = 0
    for page in sys.argv[1:]:
        for name, shown, real in comparisons(Path(page).read_text()):
            if shown != real:
                print(f"FAILED {page}: {name}")
                print(*difflib.unified_diff(shown.splitlines(), real.splitlines(), "shown", "real", lineterm=""), sep="\n")
                status = 1
    return status


sys.exit(main())
