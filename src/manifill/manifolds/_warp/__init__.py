"""The manifold of signals: shifts and stretches along their axis."""

from manifill.manifolds._warp.alignment import gain_from_shifts
from manifill.manifolds._warp.warp import Auto, Warp

__all__ = ["Auto", "Warp", "gain_from_shifts"]
