"""The manual's sessions and the example run as they are shown."""

import doctest
import re
import runpy
import shutil

import placet


def test_the_manual(examples, tmp_path, monkeypatch):
    page = (examples.parent / "docs/python.md").read_text("utf-8")
    shutil.copytree(examples, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    sessions = "\n".join(re.findall(r"^```pycon\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    test = doctest.DocTestParser().get_doctest(sessions, {}, "python.md", None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(test)
    assert results.attempted and not results.failed


def test_the_example(examples, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["discover.py"])
    runpy.run_path(str(examples / "python/discover.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "alpha miner: not sound" in printed and "inductive miner: sound" in printed
    assert (tmp_path / "alpha.svg").exists()


def test_everything_public_has_a_docstring():
    classes = [one for name in placet.__all__ if callable(one := getattr(placet, name))]
    members = [
        member
        for one in classes
        for name, member in vars(one).items()
        if not name.startswith("_") and (callable(member) or isinstance(member, property))
    ]
    assert [one for one in classes + members if not one.__doc__] == []
