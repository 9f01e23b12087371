"""``--test-output`` leaves no like of a test row in the training file."""

import numpy as np
import pandas as pd
import pytest

from tests._splits.tables import hours, readings, shops, shuffled, twins, visits


def split(cli, X, y, *options):
    """Return the real training rows, the test rows, and what was said."""
    text = X.assign(**{"class": y * 1}).to_csv(index=False)
    cli.rows(text, "--test-output", "test.csv", "--flag-column", "new", *options)
    return pd.read_csv("out.csv").query("new == 0"), pd.read_csv("test.csv"), cli.said


@pytest.fixture(params=["whole", "in batches, from a sample"])
def reading(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr("manifill._io.hold_out._SURVEYED_CELLS", 1)
        monkeypatch.setattr("manifill._io.formats.base.BATCH_CELLS", 2000)


@pytest.mark.usefixtures("reading")
def test_twins_with_their_own_row_numbers(cli):
    X, y, _ = twins(500)
    train, test, said = split(cli, X.assign(line=range(len(y))), y)
    assert not test["x0"].isin(train["x0"]).any()
    assert "1,000 repeated rows stay with their twins" in said
    train, test, _ = split(cli, X, y, "--no-groups")
    assert test["x0"].isin(train["x0"]).mean() > 0.5


@pytest.mark.usefixtures("reading")
@pytest.mark.parametrize("spell", [lambda p: p, lambda p: p + 0.5, "p{}".format])
def test_groups_that_nobody_named(cli, spell):
    X, y, patient = visits(300)
    train, test, said = split(cli, *shuffled(X.assign(who=[*map(spell, patient)]), y))
    assert not test["who"].isin(train["who"]).any()
    assert "same 'who'" in said
    assert pd.read_csv("out.csv")["who"].isin(train["who"]).all()


@pytest.mark.usefixtures("reading")
def test_bursts_in_time(cli):
    X, y = readings()
    X, y = shuffled(X.assign(at=hours(len(y))), y)
    train, test, said = split(cli, X, y)
    assert train["at"].max() < test["at"].min()
    assert "along 'at'" in said
    train, test, said = split(cli, X, y, "--no-time")
    assert train["at"].max() > test["at"].min()


def test_a_given_time_is_used_though_labels_ignore_it(cli):
    X, y, _ = shops(12, 400)
    X["Day"] = np.random.default_rng(0).integers(100, size=400)
    train, test, _ = split(cli, X, y, "--time", "day")
    assert train["Day"].max() < test["Day"].min()
    assert len(test) == pytest.approx(100, abs=20)
    assert "needs --test-output" in cli.error(None, "--time", "Day", "--force")


def test_time_cannot_be_both_given_and_turned_off(cli):
    assert "not both" in cli("compare", "in.csv", "-t", "y", "--time", "day", "--no-time").stderr


def test_a_whole_number_quantity_is_no_target(cli):
    X, _, age = shops(69, 600)
    assert "regression" in cli.error(X.assign(**{"class": age + 18}).to_csv(index=False))
