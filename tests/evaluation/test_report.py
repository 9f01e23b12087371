"""The pages, in a real browser."""

import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright

import manifill
from manifill.evaluation import inspect
from manifill.evaluation._report.projection import project
from tests.evaluation.support import LINEAR, compare
from tests.support import blobs

HOSTILE = "<script>document.title='run'</script> $\\bad{$ 病"
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


@pytest.fixture(scope="module")
def browser():
    if (chromium := shutil.which("chromium") or shutil.which("chromium-browser")) is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=QUIET)


def analyse(kind):
    X, y = blobs()
    X, y = pd.DataFrame(X, columns=[HOSTILE, "b", "c", "d"]), np.where(y, HOSTILE, "usual")
    if kind == "inspect":
        return inspect(X, y, random_state=0)
    return compare(X, y, {HOSTILE: LINEAR}, budget=0.05)


@pytest.mark.parametrize(("kind", "n_plots"), [("compare", 4), ("inspect", 2)])
def test_a_page_stands_alone_and_text_stays_text(browser, tmp_path, kind, n_plots):
    result, path = analyse(kind), tmp_path / "report.html"
    result.to_html(path)
    page, requests, errors = browser.new_page(viewport={"width": 360, "height": 800}), [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: errors.append(message.text))
    page.goto(path.as_uri())
    assert [url for url in requests if not url.startswith("data:")] == [path.as_uri()]
    assert not errors
    assert page.locator("script").count() == 0
    assert HOSTILE in page.inner_text("body")
    assert page.locator("h1 + .verdict").is_visible()
    assert page.evaluate("[...document.images].filter(i => i.naturalWidth > 100).length") == n_plots
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "<script>" not in result._repr_html_()
    if kind == "compare":
        assert page.inner_text("h1 + .verdict") == result.decision
        assert page.inner_text("#budgets .chosen").startswith("5%")
        assert HOSTILE in page.inner_text("#columns")


def test_spectra_are_drawn_as_curves_and_other_tables_as_points():
    spectra = manifill.datasets.make_gamma_spectra(100, 20, random_state=0)
    for data, kind in ((spectra, "curves"), (blobs(n_columns=250), "points")):
        assert project(*data, manifill.ManifoldSampler(), None, None)["kind"] == kind
