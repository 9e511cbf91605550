import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import sympy
from tests.specimens import polynomials

import funcprobe as fp

X = np.linspace(0.001, 0.999, 200)
DAYS = np.arange("2024-01-01", "2024-03-01", dtype="datetime64[D]")
NUMERIC = {
    "constant": (polynomials(4), (0, 1)),
    "polynomial(3)": (lambda x: polynomials(4, 3)(x - 1e9), (1e9, 1e9 + 1)),
    "polynomial(9)": (polynomials(3, 9), (0, 1)),
    "shifted-sine": (lambda x: np.sin(x + np.floor(3 * x)), (0, 1)),
    "gaussian(2)": (lambda x: 2 * np.exp(-((x - np.floor(3 * x)) ** 2) / 2), (0, 1)),
    "a*exp(b*x)": (lambda x: np.exp(x * np.floor(1 + 3 * x)), (0, 1)),
}
STORED = {name: (f, name, domain, domain[0] + X) for name, (f, domain) in NUMERIC.items()} | {
    "labels": (lambda x: "low" if x < 0.5 else Fraction(1, 3), "constant", (0, 1), X),
    "dates": (fp.Table(DAYS, np.abs(np.arange(60) - 20.5)), "polynomial(1)", None, DAYS),
    "huge": (
        fp.Table(10**18 + np.arange(9), 10**18 + np.arange(9) ** 2),
        "polynomial(2)",
        None,
        10**18 + np.arange(9),
    ),
}


@pytest.mark.parametrize("cls", NUMERIC)
def test_exports_take_the_same_values(cls):
    f, domain = NUMERIC[cls]
    fit, x = fp.recover(f, cls, domain=domain, rng=0), domain[0] + X
    np.testing.assert_allclose(sympy.lambdify("x", fit.to_sympy())(x), f(x), atol=1e-9)
    if fit.cls.degree is None:
        with pytest.raises(fp.InputError, match="only polynomial"):
            fit.to_ppoly()
    else:
        np.testing.assert_allclose(fit.to_ppoly()(x), f(x), atol=1e-9)


def test_formulas_keep_only_the_digits_that_matter():
    fit = fp.recover(lambda x: 0.1 * x if x < 2 else x**2 - 0.3, "polynomial(2)", domain=(0, 5), rng=0)
    assert fit.formulas == ("0.1*x", "x**2 - 0.3")


@pytest.mark.parametrize("name", STORED)
def test_a_saved_fit_loads_back_whole(name, tmp_path):
    f, cls, domain, x = STORED[name]
    fit = fp.recover(f, cls, domain=domain, rng=0)
    fit.save(tmp_path / "fit.json")
    loaded = fp.load_fit(tmp_path / "fit.json")
    assert loaded(x).tolist() == fit(x).tolist()
    assert loaded.to_json() == fit.to_json()


@pytest.mark.parametrize("name", STORED)
def test_fits_of_format_version_1_still_open(name):
    stored = json.loads(Path(__file__).with_name("fits-version1.json").read_text())[name]
    fit, (f, _, _, x) = fp.fit_from_json(json.dumps(stored)), STORED[name]
    expected = f.y.tolist() if isinstance(f, fp.Table) else [f(point) for point in x]
    assert fit(x).tolist() == (expected if name in ("labels", "huge") else pytest.approx(expected, abs=1e-9))


@pytest.mark.parametrize(
    ("change", "message"),
    [({"version": 2}, "upgrade"), ({"format": "other"}, "not a saved fit"), ({"kinds": []}, "damaged")],
)
def test_another_file_is_refused(change, message):
    data = json.loads(fp.recover(np.floor, "constant", domain=(0, 3), rng=0).to_json())
    with pytest.raises(fp.InputError, match=message):
        fp.fit_from_json(json.dumps(data | change))


def test_a_label_cannot_write_to_the_terminal():
    assert "\x1b" not in str(fp.recover(fp.Table([1, 2], ["\x1b[2J", "ok"]), "constant"))


def test_a_label_is_never_read_as_a_formula():
    fit = fp.recover(lambda x: "x" if x < 0.5 else "2*x", "constant", domain=(0, 1), rng=0)
    with pytest.raises(fp.InputError, match="labels"):
        fit.to_sympy()
