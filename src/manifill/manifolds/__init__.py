"""The mathematics: learn a manifold, sample on it, map back. Float matrices only."""

from manifill.manifolds._autoencoder import Autoencoder
from manifill.manifolds._base import Manifold, ManifoldData
from manifill.manifolds._embedding import Embedding
from manifill.manifolds._pca import PCA
from manifill.manifolds._tangent import Tangent
from manifill.manifolds._warp import Auto, Warp

__all__ = ["PCA", "Auto", "Autoencoder", "Embedding", "Manifold", "ManifoldData", "Tangent", "Warp"]
