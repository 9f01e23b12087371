"""An estimator as the Python that builds and fits it."""

from importlib import import_module
from typing import Any

import numpy as np
from sklearn import config_context


def write_code(model: Any, given: dict[str, Any]) -> str:
    """``given`` holds the arguments of ``fit``. Those that are arrays appear by their names."""
    parts = [model, *model.get_params().values()]
    imports = {_import(type(part)) for part in parts if hasattr(part, "get_params")}
    # The legacy style writes 0.1 for np.float64(0.1).
    with config_context(print_changed_only=True), np.printoptions(legacy="1.25"):
        source = " ".join(line.strip() for line in model.__repr__(N_CHAR_MAX=10**6).splitlines())
    more = "".join(
        f", {name}={repr(value) if isinstance(value, str | int) else name}"
        for name, value in given.items()
        if value is not None
    )
    return "\n".join([*sorted(imports), "", f"model = {source}", f"model.fit(X, y{more})"])


def _import(cls: type) -> str:
    """Import a class from the shortest public module that offers it."""
    parts = cls.__module__.split(".")
    for depth in range(1, len(parts) + 1):
        module = ".".join(parts[:depth])
        if getattr(import_module(module), cls.__name__, None) is cls:
            break
    return f"from {module} import {cls.__name__}"
