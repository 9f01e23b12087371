"""The default manifold."""

from manifill.manifolds._tangent.tangent import Tangent

__all__ = ["Tangent"]
