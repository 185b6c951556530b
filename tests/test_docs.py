"""The manual's examples run, and its command reference is current. Run this to rewrite that."""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from foretype.cli import COMMANDS, build

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def sections(name, command):
    if name:
        shown = (one for one in command.params if one.param_type_name == "argument")
        usage = " ".join(["foretype", name, *map(argument, shown)])
        yield f"## {name}", command.help, f"`{usage}`", command.params
    for child, inner in getattr(command, "commands", {}).items():
        yield from sections(f"{name} {child}".strip(), inner)


def argument(one):
    name = (one.metavar or one.name).upper().strip("[]")
    return name if one.required else f"[{name}]"


def rows(options):
    lines = []
    for one in options:
        flags = " / ".join([*one.opts, *one.secondary_opts])
        if one.param_type_name == "argument":
            flags = argument(one)
        elif not one.is_flag:
            flags += f" {one.metavar or 'VALUE'}"
        if one.help:
            lines.append(f"| `{flags}` | {one.help} |".replace("\\[", "["))
    return ["", "| | |", "|---|---|", *lines] if lines else []


def command_reference():
    """Options that several commands share are listed once, at the end."""
    lines = [
        "# Commands",
        "",
        "Results go to standard output, and progress to standard error. A mistake gets one message",
        "and a non-zero exit.",
    ]
    panels = {}
    for heading, about, usage, options in sections("", typer.main.get_command(build([*COMMANDS]))):
        shared = {}
        for one in options:
            if panel := getattr(one, "rich_help_panel", None):
                shared[panel] = panels.setdefault(panel, {})
                shared[panel].setdefault(one.name, one)
        lines += ["", heading, "", f"{usage}: {about}"]
        lines += rows(one for one in options if not getattr(one, "rich_help_panel", None))
        if shared:
            links = (f"[{panel.lower()}](#{panel.lower()}-options)" for panel in shared)
            lines += ["", f"It also has {' and '.join(links)} options."]
    for panel, options in panels.items():
        lines += ["", f"## {panel} options", *rows(options.values())]
    return "\n".join(lines) + "\n"


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text(encoding="utf-8") == command_reference()


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/personal.md"])
def test_python_examples_give_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert result.attempted > result.failed == 0


@pytest.mark.parametrize(
    "page", ["README.md", "docs/recipes.md", "docs/training.md", "docs/personal.md"]
)
def test_shell_examples_run(page, tmp_path):
    shutil.copytree(ROOT / "docs" / "sample", tmp_path / "docs" / "sample")
    blocks = re.findall(r"```sh\n(foretype .*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    script = f'foretype() {{ "$PYTHON" -m foretype "$@"; }}\n{"".join(blocks)}'
    environment = {**os.environ, "PYTHON": sys.executable}
    done = subprocess.run(["sh", "-ec", script], cwd=tmp_path, env=environment, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    links = re.findall(r'(?:\]\(|src=")(?!https?:)([^)#"]+)', page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


if __name__ == "__main__":
    (ROOT / "docs" / "commands.md").write_text(command_reference(), encoding="utf-8")
