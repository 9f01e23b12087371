"""``compare``: pairs, folds, scores, significance and the verdict."""
