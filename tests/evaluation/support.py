"""A quick ``compare``. The guide takes most of the time, so it runs only where a test asks."""

from sklearn.linear_model import LogisticRegression

import manifill

LINEAR = LogisticRegression()
UNGUIDED = {"tangent": manifill.ManifoldSampler(guide=None, rules=None)}


def compare(X, y, classifiers=LINEAR, **settings):
    quick = {"methods": [], "n_splits": 3, "n_repeats": 1, "random_state": 0, "n_jobs": 1}
    return manifill.compare(X, y, classifiers=classifiers, **quick | settings)
