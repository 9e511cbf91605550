from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import funcprobe as fp
from funcprobe.display.notebook import html
from funcprobe.display.plots import plot, save_plot

ROWS = np.arange(60)
STEP = ROWS >= 37
HOSTILE = r"<script>$\bad{$"
UNIT = {"domain": (0, 1), "rng": 0}


def stairs(x):
    return np.floor(4 * x)


def drawn(result):
    """What a result draws, by its label in the legend."""
    ax = plot(result, Figure().subplots())
    handles, labels = ax.get_legend_handles_labels()
    return dict(zip(labels, handles, strict=True))


def test_a_fit_shows_its_pieces_breaks_and_queries():
    def f(x):
        return np.abs(x - 0.25) + (x > 0.5)

    fit = fp.recover(f, "polynomial(1)", **UNIT)
    parts = drawn(fit)
    assert parts["kink"].get_segments()[0][0, 0] == pytest.approx(0.25)
    assert parts["jump"].get_segments()[0][0, 0] == pytest.approx(0.5)
    assert np.array_equal(parts["points seen"].get_xdata(), fit.seen[0])
    x, y = parts["fit"].get_data()
    assert np.isnan(y).sum() == 3
    inside = np.isfinite(y) & (np.abs(x - 0.5) > 1e-6)
    assert y[inside] == pytest.approx(f(x[inside]), abs=1e-6)


def test_a_reject_shows_its_witness():
    verdict = fp.check(stairs, "constant", pieces=2, **UNIT)
    assert drawn(verdict)["witness"].get_xdata().tolist() == [x for xs, _ in verdict.witness.sets for x in xs]


def test_an_accept_shows_the_points_seen():
    x, y = drawn(fp.check(stairs, "constant", pieces=4, **UNIT))["points seen"].get_data()
    assert len(x) > 10
    assert np.array_equal(y, stairs(x))


def test_an_interval_ends_where_the_result_does():
    result = fp.linearity(lambda x: np.sign(x.sum(axis=1)), 11, rng=0)
    last = drawn(result)["interval"].lines[2][0].get_segments()[-1]
    assert last[:, 1] == pytest.approx([result.low, result.high])


def test_a_distance_marks_what_its_fit_misses():
    from matplotlib import pyplot

    pyplot.switch_backend("agg")
    result = fp.distance(stairs, "constant", pieces=3, **UNIT)
    figure = plot(result).figure
    missed = next(line for line in figure.axes[0].lines if line.get_label() == "missed")
    assert np.array_equal(missed.get_xdata(), result.outliers)
    pyplot.close(figure)


def test_huge_integers_keep_their_step():
    parts = drawn(fp.recover(fp.Table(ROWS + 10**18, STEP + 2**62), "constant"))
    assert [axis.tolist() for axis in parts["points seen"].get_data()] == [ROWS.tolist(), STEP.tolist()]


RESULTS = {
    "dates and labels": lambda: fp.recover(
        fp.Table(ROWS.astype("M8[D]"), np.where(STEP, HOSTILE, "b")), "constant"
    ),
    "labels in a witness": lambda: fp.check(
        fp.Table(ROWS.astype("m8[s]"), np.where(STEP, HOSTILE, "b")), "constant", pieces=1
    ),
    "one row": lambda: fp.recover(fp.Table([1], [2]), "polynomial(1)"),
    "many pieces": lambda: fp.recover(fp.Table(np.arange(50_000), np.arange(50_000) // 2), "constant"),
    "no fit": lambda: fp.recover(stairs, "polynomial(1)", budget=1, **UNIT),
    "no member": lambda: fp.recover(lambda x: x + 5, "gaussian", **UNIT),
    "accept": lambda: fp.check(stairs, "constant", pieces=9, **UNIT),
    "count": lambda: fp.count(stairs, "constant", **UNIT),
    "endless count": lambda: fp.count(lambda x: x + 5, "gaussian", **UNIT),
    "no count": lambda: fp.count(stairs, "constant", budget=1, **UNIT),
    "no variance": lambda: fp.linearity(lambda x: 0 * x[:, 0], 3, rng=0),
}


@pytest.mark.parametrize("make", RESULTS.values(), ids=RESULTS)
def test_awkward_results_are_drawn_and_displayed(make, tmp_path):
    result = make()
    save_plot(result, tmp_path / "picture.svg")
    assert ElementTree.parse(tmp_path / "picture.svg").getroot().tag.endswith("svg")
    page = ElementTree.fromstring(html(result))
    assert page.find("p/strong").text == str(result).partition("\n")[0]
    assert page.find(".//script") is None


def test_a_notebook_lists_the_pieces():
    page = ElementTree.fromstring(html(RESULTS["dates and labels"]()))
    rows = [[cell.text for cell in row] for row in page.iterfind("table/tbody/tr")]
    assert rows == [["1970-01-01", None, "b"], ["1970-02-07", "jump", HOSTILE]]


def test_a_result_without_a_picture_says_so():
    with pytest.raises(fp.InputError, match="no picture"):
        plot(fp.plan("constant", pieces=5))
