import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import streaks
from streaks.cli import commands

ROOT = Path(__file__).resolve().parents[1]


def read_page(name):
    return (ROOT / name).read_text("utf-8")


@pytest.mark.parametrize("name", commands.commands)
def test_each_command_and_option_is_documented(name):
    manual, command = read_page("docs/commands.md"), commands.commands[name]
    assert f"streaks {name}" in manual
    for option in (param for param in command.params if param.opts[0].startswith("--")):
        assert re.search(rf"{option.opts[0]}(?![\w-])", manual) and option.help, option


def test_each_public_name_is_documented():
    for name in set(streaks.__all__) - {"__version__"}:
        assert getattr(streaks, name).__doc__
        assert re.search(rf"`{name}\b", read_page("docs/library.md")), name


def test_documented_signatures_name_real_parameters():
    signatures = re.findall(r"`(\w+)\(([\w=, ]+)\)`", read_page("docs/library.md"))
    assert len(signatures) > 20
    for name, arguments in signatures:
        documented = re.findall(r"(\w+)(?:=\w*)?", arguments)
        assert set(documented) <= set(inspect.signature(getattr(streaks, name)).parameters), name


def collect_keys(document):
    """Return the keys of a JSON document at every depth, except those that are data."""
    if isinstance(document, list):
        return set().union(*map(collect_keys, document))
    if not isinstance(document, dict):
        return set()
    children = [value for key, value in document.items() if key not in ("opponents", "left_out")]
    return set(document) | collect_keys(children)


@pytest.mark.parametrize(
    "command",
    [
        "export",
        "simulate --iterations 9",
        "exact --count 1",
        "runs",
        "check",
        "compare",
        "calibrate",
        "odds --games 9 --win .5 --length 2 --count 1",
        "match --games 2 --win .3 --draw .5 --iterations 9",
        "match --games 2 --ratings 2000 2100 --score 1-0",
        f"scan {ROOT / 'data/generated-swiss.csv'}",
        f"forecast {ROOT / 'data/generated-swiss.csv'} --after-round 8 --iterations 9",
    ],
)
def test_each_json_key_has_a_documented_type(stored_history, cli, command):
    keys = collect_keys(cli.json(*command.split()))
    assert keys - set(re.findall(r"`(\w+)`", read_page("docs/library.md"))) == set()


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_the_examples_work(page, cli):
    shutil.copytree(ROOT / "data", "data")
    for line, expected in re.findall(
        r"^\$ streaks (.*)\n((?:[^$`].*\n)*)", read_page(page), re.MULTILINE
    ):
        assert doctest.OutputChecker().check_output(
            expected, cli(*shlex.split(line)), doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        ), line
    results = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert results.attempted and not results.failed


def test_the_demo_runs_and_stores_nothing(cli):
    output = cli("demo")
    assert "Generated player" in output
    assert [Path(line).stat().st_size > 10_000 for line in output.splitlines()[-5:]] == [True] * 5
    assert streaks.list_histories() == []
