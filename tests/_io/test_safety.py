"""Outputs appear together or not at all, and never mix two versions of the input."""

import os
import signal
from pathlib import Path

import pytest

from manifill import ManifoldSampler
from tests.support import as_csv, patients

ROWS = patients()
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and modes")


@pytest.fixture
def while_fitting(monkeypatch):
    """Do something between the pass that reads the rows and the one that writes them."""

    def arrange(action):
        fit = ManifoldSampler.fit
        monkeypatch.setattr(ManifoldSampler, "fit", lambda *given: (action(), fit(*given))[1])

    return arrange


@pytest.mark.parametrize(
    "rows",
    [[ROWS[0], *ROWS[:0:-1]], ROWS[:-5], ROWS + ROWS[1:], [["other", "columns"], ["1", "2"]]],
    ids=["same size", "shorter", "longer", "another table"],
)
def test_an_input_that_changes_between_passes_is_a_stop(cli, while_fitting, rows):
    def replace_and_keep_the_date():
        before = Path("in.csv").stat()
        Path("new").write_text(as_csv(rows), "utf-8")
        os.utime("new", ns=(before.st_atime_ns, before.st_mtime_ns))
        Path("new").replace("in.csv")

    while_fitting(replace_and_keep_the_date)
    assert "changed while it was being read" in cli.error(ROWS)


@posix_only
@pytest.mark.parametrize("is_under_nohup", [False, True])
def test_a_closed_terminal_leaves_nothing_unless_it_is_ignored(cli, while_fitting, is_under_nohup):
    handler = signal.SIG_IGN if is_under_nohup else lambda *_: pytest.fail("SIGHUP would kill")
    before = signal.signal(signal.SIGHUP, handler)
    while_fitting(lambda: signal.raise_signal(signal.SIGHUP))
    result = cli.resample(ROWS)
    assert signal.signal(signal.SIGHUP, before) is handler
    left = {path.name for path in Path().iterdir()} - {"in.csv"}
    assert (result.exit_code, left) == ((0, {"out.csv"}) if is_under_nohup else (130, set()))


@pytest.mark.parametrize("old", [{}, {"out.csv": "old rows", "test.csv": "old test rows"}])
@pytest.mark.parametrize("failure", [PermissionError(13, "Permission denied"), KeyboardInterrupt])
def test_two_outputs_appear_both_or_neither(cli, monkeypatch, old, failure):
    for name, text in old.items():
        Path(name).write_text(text)
    replace = Path.replace

    def failing(draft, final):
        if final.name == "test.csv":
            raise failure
        return replace(draft, final)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", failing)
        assert (
            "Nothing was written"
            in cli.resample(ROWS, "--force", "--test-output", "test.csv").stderr
        )
    assert {p.name: p.read_text() for p in Path().iterdir() if p.name != "in.csv"} == old
    cli.rows(ROWS, "--test-output", "test.csv")
    assert {path.name for path in Path().iterdir()} == {"in.csv", "out.csv", "test.csv"}


@posix_only
@pytest.mark.parametrize("mode", [0o600, 0o400, 0o666])
def test_force_keeps_the_mode(cli, while_fitting, mode):
    Path("out.csv").touch()
    Path("out.csv").chmod(mode)
    drafts = []
    while_fitting(lambda: drafts.extend(path.stat().st_mode & 0o77 for path in Path().glob(".*")))
    cli.rows(ROWS)
    assert Path("out.csv").stat().st_mode & 0o777 == mode
    assert drafts == [0]
