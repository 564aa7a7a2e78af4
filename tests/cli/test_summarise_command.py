import pytest
from click.testing import CliRunner
from support import PUBLIC_DATA, ROOT, needs_data

import seqframe
from seqframe.cli import main

CUSTOMERS = str(ROOT / "examples" / "customers.csv")
STORY = "late delivery -> complaint -> refund"


def run(*arguments):
    return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)


def test_the_screen_is_short_and_explains_the_gain():
    done = run("summarise", CUSTOMERS, "--top", "2")
    _, first, _ = done.stdout.splitlines()
    assert first.endswith(STORY)
    assert "gain:" in done.stderr
    assert "missing" not in done.output


def test_other_commands_take_a_saved_summary(tmp_path):
    saved, page = tmp_path / "summary.seqframe", tmp_path / "summary.html"
    run("summarise", CUSTOMERS, "--max-gap", "2d", "-o", saved, "--report", page)
    assert run("show", saved).stdout == run("summarise", CUSTOMERS, "--max-gap", "2d").stdout
    assert "late delivery" in run("rules", saved, CUSTOMERS).stdout
    assert "late delivery" in page.read_text(encoding="utf-8")
    summary = seqframe.load(saved)
    assert seqframe.count(summary, CUSTOMERS).counts.tolist() == summary.counts.tolist()


def test_an_empty_summary_and_one_stream_say_what_to_try(tmp_path):
    log = tmp_path / "log.csv"
    cases = (1, "`significance`"), (1, "'a' (1), 'b' (1)"), (30, "--counting cminwin")
    for repeats, advice in cases:
        rows = (f"1,{time},{item}\n" for time, item in enumerate("abcd" * repeats))
        log.write_text("sequence,time,item\n" + "".join(rows))
        assert advice in run("summarise", log).stderr


def test_the_footer_and_the_help_fit_the_question():
    narrowed = run("summarise", CUSTOMERS, "--min-support", "100%", "--min-length", 9).stderr
    assert "meets these options" in narrowed
    assert "commonest" not in narrowed
    assert "Raise --top" in run("summarise", CUSTOMERS, "--top", 2).stderr
    assert "Raise --top" not in run("summarise", CUSTOMERS).stderr
    assert "--closed" not in run("summarise", "--help").stdout


def test_a_stopped_run_leaves_a_partial_file(tmp_path):
    done = run("summarise", CUSTOMERS, "--time-limit", "0.000001", "-o", tmp_path / "out.csv")
    assert done.exit_code == 1
    assert "Raise time_limit, or give less data" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["out.csv.partial"]


def test_mine_without_a_threshold_points_to_summarise():
    assert "summarise" in run("mine", CUSTOMERS).stderr


@needs_data
@pytest.mark.parametrize(
    ("name", "flags", "first", "once"),
    [
        ("sepsis.csv", [], "ER Registration -> ER Triage -> ER Sepsis Triage", "ER Triage"),
        ("machine_events.csv", ["--sequence", "machine"], "error3) -> (failure comp2", "error2"),
    ],
)
def test_a_real_log_tells_its_main_story_once(name, flags, first, once):
    table = run("summarise", PUBLIC_DATA / "logs" / name, *flags).stdout
    assert first in table.splitlines()[1]
    assert table.count(once) == 1
