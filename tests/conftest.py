import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from sklearn.base import clone
from threadpoolctl import threadpool_limits
from typer.testing import CliRunner

from manifill.cli import app
from tests.support import FRAMES, OVERSAMPLERS, SAMPLERS, as_csv, from_csv

if "PYTEST_XDIST_WORKER" in os.environ:  # the workers already fill the cores
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    threadpool_limits(1)

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=30, suppress_health_check=HealthCheck
)
settings.load_profile("quick")


@pytest.fixture(params=SAMPLERS)
def sampler(request):
    return clone(SAMPLERS[request.param])


@pytest.fixture(params=OVERSAMPLERS)
def oversampler(request):
    return clone(OVERSAMPLERS[request.param])


@pytest.fixture(params=FRAMES)
def to_frame(request):
    """Convert a pandas frame to each dataframe library in turn."""
    return FRAMES[request.param]


@pytest.fixture
def example():
    return str(Path(__file__).parent.parent / "examples" / "cells.csv")


class CommandLine:
    """Runs commands in an empty folder. ``resample`` always gets the options ``usual``."""

    usual = ()

    def __call__(self, *arguments, **keywords):
        return CliRunner().invoke(app, list(arguments), catch_exceptions=False, **keywords)

    def resample(self, content, *options, source="in.csv", output="out.csv", target="class"):
        if content is not None:
            text = as_csv(content) if isinstance(content, list) else content
            Path(source).write_bytes(text.encode() if isinstance(text, str) else text)
        return self("resample", source, "--target", target, "-o", output, *self.usual, *options)

    def rows(self, content, *options, separator=",", **keywords):
        result = self.resample(content, "--force", *options, **keywords)
        assert result.exit_code == 0, result.output
        self.said = result.output
        return from_csv(Path("out.csv").read_bytes().decode(), separator)

    def error(self, content, *options, **keywords):
        """Expect one line of explanation, and no file left behind."""
        before = {path.name for path in Path().iterdir()} | {keywords.get("source", "in.csv")}
        result = self.resample(content, *options, **keywords)
        assert result.exit_code == 1, result.output
        assert len(result.stderr.splitlines()) == 1
        assert {path.name for path in Path().iterdir()} <= before
        return result.stderr


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return CommandLine()
