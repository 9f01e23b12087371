import warnings

from sklearn.utils.parallel import Parallel, delayed

from manifill._utils.parallel import warning_filters_restored


def test_emptied_filters_raise_no_false_alarm_and_hide_no_other():
    with warnings.catch_warnings(record=True) as seen, warning_filters_restored():
        warnings.resetwarnings()  # as another thread inside scikit-learn may have
        Parallel()([delayed(abs)(-1)])
        warnings.warn("true", stacklevel=1)
    assert [str(warning.message) for warning in seen] == ["true"]
