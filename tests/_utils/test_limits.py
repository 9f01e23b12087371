import pytest

from manifill import ManifoldSampler
from manifill._utils import limits
from tests.support import blobs


@pytest.mark.parametrize(
    ("own", "files"),
    [
        ("0::/", {"memory.max": "400000000"}),
        ("0::/job/step", {"job/memory.max": "400000000", "job/step/memory.max": "max"}),
        ("5:cpu:/\n4:memory:/docker/1f", {"memory/memory.limit_in_bytes": "400000000"}),
    ],
    ids=["container", "batch job", "version 1"],
)
def test_a_control_groups_memory_limit_is_honoured(tmp_path, monkeypatch, own, files):
    for name, text in {"own": own, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    monkeypatch.setattr(limits, "_OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr(limits, "_CGROUPS", tmp_path)
    with pytest.raises(ValueError, match=r"container, 0\.4 GB"):
        ManifoldSampler(sampling_strategy={1: 20_000_000}).fit_resample(*blobs())
