import html
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from samples import (
    DAY,
    JANUARY,
    PLAYER,
    build_chesscom_game,
    build_lichess_game,
    format_ndjson,
    write_test_file,
)

import streaks

MARKUP_NAME = "<script>alert(1)</script>$x^$/../\x1b[31m[bold]"
NARROW_FRAME = """<iframe src="report.html" style="width:360px;height:600px;border:0"></iframe>
<script>
const external = "[src]:not([src^='data:']), script, link:not([href^='data:'])";
onload = () => { const page = frames[0].document, images = [...page.images];
  document.body.textContent = `RESULT ${images.filter(i => i.naturalWidth).length} images, `
    + `${page.documentElement.scrollWidth <= 360 ? "fits" : "overflows"}, `
    + `${page.querySelectorAll(external).length} loads`; }
</script>"""
CHROMIUM_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --allow-file-access-from-files --dump-dom"
)


def test_plot_reuses_the_saved_simulation_while_it_applies(stored_history, cli):
    def run_plot(*args):
        completed = cli.run("plot", "--image", "svg", *args)
        assert len(completed.stdout.splitlines()) == 3
        return completed.stderr, Path(completed.stdout.splitlines()[0]).read_text("utf-8")

    assert "no earlier simulation" in run_plot()[0]
    args = "--kind one-draw --seed 77 --iterations 500 --model classic --since 2023-01-09"
    cli("simulate", *args.split())
    note, chart = run_plot("--kind", "one-draw")
    assert note == ""
    assert all(text in chart for text in ["seed 77", "classic model", "since 2023-01-09"])
    new_game = build_chesscom_game(99, "L", JANUARY + 99 * DAY)
    streaks.import_games(write_test_file(format_ndjson([new_game])), PLAYER)
    note, chart = run_plot()
    assert "had other games" in note and "30 games" in chart and "one-draw" in chart
    assert "options differ" in run_plot("--kind", "loss")[0]


def test_names_are_escaped_in_every_output(cli):
    games = [build_lichess_game(n, "WWL"[n % 3]) for n in range(30)]
    for game in games:
        game["players"]["white"]["user"]["name"] = MARKUP_NAME
        game["players"]["black"]["user"]["name"] = f"<img src=x>{game['id']}"
    output = cli("import", write_test_file(format_ndjson(games)))
    output += cli("list") + cli("check") + cli("export", "--format", "table")
    assert "[bold]" in output and "\x1b" not in output
    for path in map(Path, cli("plot", "--image", "svg", "--iterations", 100).splitlines()):
        assert path.parent == Path("charts")
        assert not [node for node in ElementTree.parse(path).iter() if "script" in node.tag]
    page = Path(cli("report", "--iterations", 100).strip()).read_text("utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<img src=x" not in page


def test_report_names_the_command_that_repeats_it(stored_history, cli):
    args = "--time-class", "blitz", "--model", "classic", "--max-draw", 0.2
    path = Path(cli("report", *args).strip())
    page = path.read_text("utf-8")
    path.unlink()
    cli(*shlex.split(html.unescape(re.search(r"<pre>streaks (.*)</pre>", page)[1])))
    assert path.read_text("utf-8") == page


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_report_fits_a_narrow_browser_window(stored_history, cli, tmp_path):
    cli("report", "--output", "report.html")
    command = ["chromium", *CHROMIUM_FLAGS.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--host-resolver-rules=MAP * ~NOTFOUND"]
    command += ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    url = Path(write_test_file(NARROW_FRAME, "frame.html")).resolve().as_uri()
    dom = subprocess.run([*command, url], capture_output=True, text=True, timeout=90).stdout
    assert "RESULT 5 images, fits, 0 loads" in dom
