"""The mathematics: learn a manifold, sample on it, map back. Float matrices only."""

from manifill.manifolds.autoencoder import Autoencoder
from manifill.manifolds.base import Manifold, ManifoldData
from manifill.manifolds.embedding import Embedding
from manifill.manifolds.pca import PCA
from manifill.manifolds.tangent import Tangent

__all__ = ["PCA", "Autoencoder", "Embedding", "Manifold", "ManifoldData", "Tangent"]
