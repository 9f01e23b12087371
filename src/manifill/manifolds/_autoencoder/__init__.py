"""The thesis's denoising autoencoder."""

from manifill.manifolds._autoencoder.search import Autoencoder

__all__ = ["Autoencoder"]
