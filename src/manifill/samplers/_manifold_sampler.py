"""The main sampler, and the names of the manifolds that it offers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

from sklearn.base import clone
from sklearn.decomposition import KernelPCA
from sklearn.manifold import Isomap, LocallyLinearEmbedding

from manifill._utils.messages import unknown
from manifill.manifolds import PCA, Auto, Autoencoder, Embedding, Manifold, Tangent, Warp
from manifill.samplers._oversampler import Oversampler

MANIFOLDS: dict[str, Callable[[], Manifold]] = {
    "auto": Auto,
    "tangent": Tangent,
    "warp": Warp,
    "pca": PCA,
    "autoencoder": Autoencoder,
    "kernel-pca": lambda: Embedding(KernelPCA(8, kernel="rbf", eigen_solver="dense")),
    "lle": lambda: Embedding(
        LocallyLinearEmbedding(n_neighbors=10, n_components=5, eigen_solver="dense")
    ),
    "isomap": lambda: Embedding(Isomap(n_neighbors=10, n_components=5, eigen_solver="dense")),
}


@dataclass(eq=False, repr=False)
class ManifoldSampler(Oversampler):
    """Make new rare-class rows along the manifold that the data lies on.

    The other parameters, and the attributes, are those of every `Oversampler`.

    Parameters
    ----------
    manifold : str or estimator, default="auto"
        "tangent", "warp", "pca", "autoencoder", "kernel-pca", "lle" or "isomap"; an object from
        `manifill.manifolds`; a scikit-learn transformer; or a manifold of your own. "auto" warps
        signals that shift along their axis, and takes tangent steps in any other table.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> X, y = make_classification(200, weights=[0.875], flip_y=0, random_state=0)
    >>> X_res, y_res = ManifoldSampler(random_state=0).fit_resample(X, y)
    >>> int(y.sum()), int(y_res.sum()), len(y_res)
    (25, 175, 350)
    """

    manifold: Any = "auto"

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A manifold that is given by name can have its own set too."""
        name = params.get("manifold", self.manifold)
        if isinstance(name, str) and any(key.startswith("manifold__") for key in params):
            params["manifold"] = ManifoldSampler(name)._manifold()
        return super().set_params(**params)

    def _manifold(self) -> Manifold:
        if isinstance(self.manifold, str):
            if self.manifold not in MANIFOLDS:
                raise unknown("manifold", self.manifold, MANIFOLDS)
            return MANIFOLDS[self.manifold]()
        if isinstance(self.manifold, type):
            raise ValueError(f"manifold must be an instance: write {self.manifold.__name__}().")
        if isinstance(self.manifold, Manifold):
            return clone(self.manifold, safe=False)
        if hasattr(self.manifold, "fit_transform"):
            return Embedding(self.manifold)
        raise ValueError(
            "manifold must be a name, a scikit-learn transformer, or an estimator with "
            f"fit(data) and draw(seeds, rng); got {self.manifold!r}."
        )
