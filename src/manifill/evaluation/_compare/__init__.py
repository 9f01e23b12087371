"""``compare``: folds, scores, significance and the verdict."""
