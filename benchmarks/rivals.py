"""The same work as manifill's, written the usual way with other libraries, to time against."""

from typing import Any

import numpy as np
from sklearn.manifold import LocallyLinearEmbedding
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import StandardScaler

from manifill.manifolds import Autoencoder


def torch_search(rows: np.ndarray, candidates: list[dict[str, Any]], like: Autoencoder) -> float:
    """Train the same candidates one by one, with the same restarts and early stopping."""
    import torch
    from torch import nn

    held, train = torch.tensor(rows, dtype=torch.float32).tensor_split([len(rows) // 5])
    noised, errors = held + float(np.mean(like.noise)) * torch.randn_like(held), []
    for setting in candidates * like.n_restarts:
        p, hidden = rows.shape[1], setting["hidden_units"]
        network = nn.Sequential(nn.Linear(p, hidden), nn.Tanh(), nn.Linear(hidden, p))
        adam, best = torch.optim.Adam(network.parameters(), like.learning_rate), (np.inf, 0)
        for epoch in range(1, setting["epochs"] + 1):
            adam.zero_grad()
            output = network(train + setting["noise"] * torch.randn_like(train))
            nn.functional.mse_loss(output, train).backward()
            adam.step()
            if epoch % 5 == 0:
                with torch.no_grad():
                    best = min(best, (nn.functional.mse_loss(network(noised), held).item(), epoch))
                if epoch - best[1] >= like.patience:
                    break
        errors.append(best[0])
    return min(errors)


def mdote(X: np.ndarray, y: np.ndarray) -> np.ndarray:
    X = StandardScaler().fit_transform(X)
    near = NearestNeighbors(n_neighbors=5, n_jobs=-1).fit(X).kneighbors(return_distance=False)
    kept = (y == 1) | y[near].any(axis=1)
    X, y = X[kept], y[kept]
    embedded = LocallyLinearEmbedding(n_neighbors=10, n_components=5).fit_transform(X)[y == 1]
    partners = NearestNeighbors(n_neighbors=5).fit(embedded).kneighbors(return_distance=False)
    rng, rare, n_new = np.random.default_rng(0), X[y == 1], max(len(y) - 2 * y.sum(), 0)
    seeds = rng.integers(len(rare), size=n_new)
    ends = rare[partners[seeds, rng.integers(5, size=n_new)]]
    return np.vstack([X, rare[seeds] + rng.random((n_new, 1)) * (ends - rare[seeds])])
