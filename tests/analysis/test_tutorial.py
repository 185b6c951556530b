import re
import shlex
import shutil


def test_the_tutorials_commands_run_and_make_what_it_says(sample, command, tmp_path):
    page = (sample[0].parents[1] / "tutorial.md").read_text(encoding="utf-8")
    for path in sample:
        shutil.copy(path, tmp_path)
    printed = ""
    for line in "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)).splitlines():
        program, *arguments = shlex.split(line)
        done = command(*arguments, cwd=tmp_path)
        assert (program, done.returncode) == ("foretype", 0), done.stderr
        printed += done.stdout
    assert "paired gain on classic.foretype" in printed
    for name in ("report.html", "sweep.html", "sources.html"):
        assert "<svg" in (tmp_path / name).read_text(encoding="utf-8")
