import pytest


@pytest.fixture
def cli(cli):
    """The guide takes most of the time, and the tests of commands and of properties have it on."""
    cli.usual = ["--no-guide"]
    return cli
