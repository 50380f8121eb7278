"""Reads the declarations of include/placet.h."""

import re
from dataclasses import dataclass
from pathlib import Path

HEADER = Path(__file__).parents[2] / "include" / "placet.h"


@dataclass
class Parameter:
    type: str
    name: str


@dataclass
class Function:
    result: str
    name: str
    parameters: list[Parameter]


def _text() -> str:
    return re.sub(r"/\*.*?\*/", "", HEADER.read_text(encoding="utf-8"), flags=re.DOTALL)


def _split(declaration: str) -> Parameter:
    words = re.sub(r"\b(struct|enum) ", "", " ".join(declaration.split()))
    name = re.split(r"\W", words)[-1]
    return Parameter(words.removesuffix(name).strip(), name)


def functions() -> list[Function]:
    declarations = re.sub(r"^#.*", "", _text().split('extern "C" {')[1], flags=re.MULTILINE)
    found = []
    for head, inside in re.findall(r"([^;(]+)\(([^)]*)\);", declarations):
        own = _split(head)
        parameters = [_split(part) for part in inside.split(",") if part != "void"]
        found.append(Function(own.type, own.name, parameters))
    return found


def handles() -> list[str]:
    """The opaque types."""
    return re.findall(r"typedef struct (\w+) \1;", _text())


def structs() -> list[tuple[str, list[str]]]:
    """The name and the members of each type that is not opaque."""
    found = re.findall(r"typedef struct (\w+) \{(.*?);\s*\}", _text(), flags=re.DOTALL)
    return [(name, [" ".join(it.split()) for it in body.split(";")]) for name, body in found]
