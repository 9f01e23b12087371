"""The thesis's experiment: five classifiers like Weka's defaults, and its samplers."""

from collections.abc import Callable

import numpy as np
from imblearn.over_sampling import SMOTE, BorderlineSMOTE
from protocol import balanced_accuracy
from scipy.stats import rankdata
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from manifill import ManifoldSampler
from manifill.manifolds import PCA, Autoencoder

Rows = tuple[np.ndarray, np.ndarray]

METRICS = ["balanced accuracy", "ROC AUC"]
CLASSIC = [f"{name} {k}" for name in ("SMOTE", "Tomek") for k in (3, 5, 7)]
PRINTED = ["PCA printed", "autoencoder printed"]
SHIPPED = ["PCA", "autoencoder"]
_RAW = {"scale": False, "bounds": None, "snap": False}

OURS: dict[str, Callable[[], ManifoldSampler]] = {
    "PCA printed": lambda: ManifoldSampler(PCA(spread="printed", n_components=None), **_RAW),
    # The thesis gives no sampling noise. On [-1, 1], 0.3 is about the shipped 0.7 deviations.
    "autoencoder printed": lambda: ManifoldSampler(
        Autoencoder(selection="training", normalize=True, keep_residual=False, sample_noise=0.3),
        **_RAW,
    ),
    "PCA": lambda: ManifoldSampler("pca"),
    "autoencoder": lambda: ManifoldSampler("autoencoder"),
    "tangent": ManifoldSampler,
}


def resample(method: str, X: np.ndarray, y: np.ndarray, seed: int) -> Rows:
    if method == "none":
        return X, y
    if method in OURS:
        return OURS[method]().set_params(random_state=seed, n_jobs=1).fit_resample(X, y)
    name, k = method.split()
    kind = BorderlineSMOTE if name == "Borderline" else SMOTE
    X_res, y_res = kind(k_neighbors=int(k), random_state=seed).fit_resample(X, y)
    if name != "Tomek":
        return X_res, y_res
    # The thesis removes only synthetic rows, where imbalanced-learn removes real ones too.
    near = NearestNeighbors(n_neighbors=1).fit(X_res).kneighbors(return_distance=False)[:, 0]
    keep = (np.arange(len(y_res)) < len(y)) | (y_res[near] == 1)
    return X_res[keep], y_res[keep]


def score(train: Rows, test: Rows, seed: int) -> dict[str, float]:
    """Average both metrics over the five classifiers."""
    scaler = MinMaxScaler().fit(train[0])
    X, X_test = (scaler.transform(rows).astype(np.float32) for rows in (train[0], test[0]))
    y, y_test = train[1], test[1]
    hidden = (X.shape[1] + 2) // 2
    models = [
        KNeighborsClassifier(1, algorithm="brute"),
        DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=2, ccp_alpha=0.005, random_state=seed
        ),
        GaussianNB(var_smoothing=1e-4),
        MLPClassifier((hidden,), "logistic", solver="lbfgs", max_iter=40, random_state=seed),
    ]
    margins = [model.fit(X, y).predict_proba(X_test)[:, 1].astype(float) - 0.5 for model in models]
    # The limit matters only in the rare fit on which the solver cycles for ever.
    svm = SVC(kernel="linear", max_iter=10**6).fit(X, y)
    margins.append(X_test @ svm.coef_[0] + svm.intercept_[0])
    n_rare = y_test.sum()
    mean_rank = rankdata(margins, axis=1)[:, y_test == 1].mean()
    return {
        "balanced accuracy": float(np.mean([balanced_accuracy(y_test, m > 0) for m in margins])),
        "ROC AUC": float((mean_rank - (n_rare + 1) / 2) / (len(y_test) - n_rare)),
    }
