"""The examples in the README and the manual run as written."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
EXAMPLES = {
    f"{page.name}-{language}": (language, "\n".join(blocks))
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    for language in ("python", "sh")
    if (blocks := re.findall(f"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example_runs(name, tmp_path):
    language, code = EXAMPLES[name]
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "example").write_text(code, "utf-8")
    command = [sys.executable, "example"] if language == "python" else ["sh", "-e", "example"]
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    settings = {"PATH": path, "LOKY_MAX_CPU_COUNT": "1"}  # workers would each import it all again
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
