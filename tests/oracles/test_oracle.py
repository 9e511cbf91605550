import enum
import math
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
import sympy
from scipy import stats

import funcprobe as fp
from funcprobe.oracles.codec import Codec
from funcprobe.oracles.laws import law_of
from funcprobe.oracles.oracle import oracle_of

Colour = enum.Enum("Colour", "RED BLUE")

NEIGHBOURS = [
    ("low", "high"),
    ("1", 1),
    (2**53, 2**53 + 1),
    (np.uint64(2**64 - 1), np.uint64(2**64 - 2)),
    (10**400, 10**400 + 1),
    (Fraction(1, 3), Fraction(1, 3) + Fraction(1, 10**40)),
    (Decimal("0.1"), Decimal("0.1000000000000000000000001")),
    (Colour.RED, Colour.BLUE),
    ((1, 2), (1, 3)),
    (np.timedelta64(1, "D"), np.timedelta64(2, "D")),
    (np.datetime64(2**62, "ns"), np.datetime64(2**62 + 1, "ns")),
]


def open_oracle(f, domain=None, *, labels=True, **access):
    return oracle_of(f, domain, Codec(labels=labels, offsets=True, tolerant=False), 10**6, access)


@pytest.mark.parametrize(("low", "high"), NEIGHBOURS, ids=lambda value: type(value).__name__)
def test_values_compare_exactly(low, high):
    def decision(pieces):
        return fp.check(lambda x: low if x < 0.5 else high, "constant", pieces=pieces, domain=(0, 1), rng=0)

    assert (decision(1).decision, decision(2).decision) == ("reject", "accept")


@pytest.mark.parametrize(("low", "high"), NEIGHBOURS, ids=lambda value: type(value).__name__)
def test_values_come_back_from_their_codes(low, high):
    oracle = open_oracle(lambda x: low if x < 0.5 else high, (0, 1))
    assert list(oracle.codec.decode(oracle(np.array([0.1, 0.9, 0.2])))) == [low, high, low]


@pytest.mark.parametrize("base", [2**62, -(2**62), 10**30])
def test_huge_integers_keep_their_differences_under_a_polynomial(base):
    oracle = open_oracle(lambda x: base + int(x), (0, 10), labels=False)
    y = np.concatenate([oracle(np.array([5.5, 3.5, 4.5])), oracle(np.array([0.5, 9.5]))])
    assert (y - y[0]).tolist() == [0, -2, -1, -5, 4]
    assert oracle.codec.decode(y).tolist() == [base + step for step in (5, 3, 4, 0, 9)]


def test_a_huge_sentinel_does_not_blur_small_integers():
    oracle = open_oracle(lambda x: 2**62 if x < 1 else int(x), (0, 10), labels=False)
    assert oracle(np.array([0.5, 1.5, 2.5])).tolist() == [2**62, 1, 2]


def test_sympy_numbers_are_numbers():
    oracle = open_oracle(lambda x: sympy.sqrt(2) * x, (0, 2), labels=False)
    assert oracle(np.array([1.0])) == pytest.approx([math.sqrt(2)])


@pytest.mark.parametrize(("value", "labels"), [("n/a", False), ((1, 2), False), (10**400, False), ({}, True)])
def test_an_unusable_value_names_its_x(value, labels):
    oracle = open_oracle(lambda x: value if x == 0.5 else x, (0, 1), labels=labels)
    with pytest.raises(fp.OracleError, match=r"at x = 0\.5,"):
        oracle(np.array([0.25, 0.5, 0.75]))


@pytest.mark.parametrize(
    "domain",
    [(0, 1), (-1e300, 1e300), (1e9, 1e9 + 1e-6), (0, 2e-323), stats.expon(), stats.beta(0.01, 0.01)],
)
def test_a_law_stays_inside_the_open_domain(domain):
    law = law_of(domain)
    x = np.concatenate([law.at(np.linspace(0, 1, 101)), law.near(np.array([-np.inf, law.lo, law.hi]))])
    assert ((law.lo < x) & (x < law.hi)).all()


def test_no_tester_can_ask_outside_the_domain(spy):
    f = spy(np.log)
    with pytest.raises(AssertionError, match="outside the domain"):
        open_oracle(f, (0, 1))(np.array([0.5, 0.0]))
    assert not f.calls


@pytest.mark.parametrize(
    "domain",
    [None, (1, 1), (2, 1), (0, math.inf), (0, math.nan), "01", 5, (0, 1, 2), stats.poisson(3), stats.t],
)
def test_a_bad_domain_is_named(domain):
    with pytest.raises(fp.InputError, match="domain"):
        fp.check(np.sin, "constant", pieces=1, domain=domain)


@pytest.mark.parametrize("label", [np.floor, math.floor, lambda x: 0 if x < 1 else x // 1])
def test_a_pools_point_is_paid_for_once(label, spy):
    f = spy(label)
    x = np.random.default_rng(0).integers(0, 300, 500) / 100
    verdict = fp.check(fp.Pool(x, f), "constant", pieces=3, rng=0)
    assert verdict.decision == "accept"
    assert verdict.queries == len(f.points) == len(set(f.points))
    assert set(f.points) <= set(x)


def test_a_pools_label_gets_dates_as_dates():
    days = np.arange("2024-01-01", "2024-03-01", dtype="datetime64[D]").astype("datetime64[ns]")
    pool = fp.Pool(days, lambda day: str(day)[:7])
    assert fp.check(pool, "constant", pieces=2, rng=0).decision == "accept"
    assert fp.check(pool, "constant", pieces=1, rng=0).decision == "reject"


def test_values_as_given_come_from_functions_pools_and_tables():
    def third(x):
        return Fraction(int(x), 3)

    x = [5, 1, 4, 2]
    for source, domain in [
        (third, (0, 9)),
        (fp.Pool(x, third), None),
        (fp.Table(x, list(map(third, x))), None),
    ]:
        oracle = open_oracle(source, domain)
        oracle(np.array([4.0]))
        assert oracle.as_given(np.array([5.0, 2, 4, 2]))[1].tolist() == list(map(third, [5, 2, 4, 2]))
