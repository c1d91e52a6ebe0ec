import numpy as np
import pytest

from mlpgui.data.summary import MOST_BARS, summarise
from mlpgui.data.table import Column


def test_each_class_has_numpy_s_histogram():
    generator = np.random.default_rng(0)
    values, codes = generator.normal(size=500), generator.integers(-1, 2, 500)
    values[:7] = np.nan
    summary = summarise(Column("x", "numeric", values), Column("y", "nominal", codes, ("a", "b")))
    assert summary.missing == 7
    assert (summary.mean, summary.deviation) == pytest.approx(
        (np.nanmean(values), np.nanstd(values))
    )
    for group in range(3):
        own = values[7:][codes[7:] == group - 1]
        assert summary.counts[:, group].tolist() == np.histogram(own, summary.edges)[0].tolist()


def test_whole_numbers_get_a_bar_each():
    summary = summarise(Column("x", "numeric", np.array([1.0, 1, 2, 4])))
    assert summary.counts[:, 0].tolist() == [2, 1, 0, 1]


def test_of_many_labels_the_commonest_are_kept():
    labels = tuple(f"label {at}" for at in range(100))
    summary = summarise(Column("x", "nominal", np.repeat(np.arange(100), np.arange(100)), labels))
    assert (summary.distinct, len(summary.labels)) == (100, MOST_BARS)
    assert (summary.labels[0], summary.counts[0, 0]) == ("label 99", 99)
