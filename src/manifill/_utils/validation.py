"""Checks of an estimator's settings, made when it is fitted."""

from numbers import Integral, Real

from manifill._utils.messages import unknown


def check_counts(**settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, Integral) or value < 1:
            raise ValueError(f"{name} must be a whole number from 1; got {value!r}.")


def check_sizes(**settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, Real) or not 0 <= float(value) < float("inf"):
            raise ValueError(f"{name} must be a number from 0; got {value!r}.")


def check_choice(name: str, value: object, *choices: str) -> None:
    if value not in choices:
        raise unknown(name, value, choices)
