import enum
import math
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from fractions import Fraction
from http import HTTPMethod
from pathlib import Path
from types import SimpleNamespace
from uuid import SafeUUID

import numpy as np
import pytest

import funcprobe as fp
from funcprobe.oracles.meter import RECHECKED, TRIAL_QUERIES, Meter

OVERHEAD = RECHECKED + TRIAL_QUERIES
X = np.arange(1, 101) / 16

VALUES = [
    *(0.1, -0.0, 7, True, -(10**5000), "", "naïve\n\0\ud800", b"\xff\0", Fraction(1, 3), Decimal("1.10")),
    *((1, ("a", 2.5, None)), frozenset({1, 2}), HTTPMethod.GET, SafeUUID.safe, timedelta(-1, 2, 3)),
    *(date(2024, 2, 29), datetime(2024, 1, 2, 3, 4, 5, 6, UTC), time(1, 2)),
    *(np.float32(0.1), np.uint64(2**64 - 1), np.bool_(True), np.datetime64(2**62 + 1, "ns")),
]


@pytest.fixture
def ledger(tmp_path):
    return tmp_path / "paid.ledger"


def run(f, ledger, **options):
    options = {"pieces": 5, "domain": (0, 5)} | options
    return fp.check(f, "polynomial(1)", ledger=ledger, **options)


def outcome(result):
    return result.to_dict() | {"queries": None}


def sawtooth(x):
    return x % 1


@pytest.mark.parametrize("f", [sawtooth, lambda x: x - math.floor(x)])
def test_a_second_run_repeats_the_first_for_a_handful_of_queries(f, ledger, spy):
    first, second = run(f, ledger), run(again := spy(f), ledger)
    assert outcome(second) == outcome(first)
    assert second.queries == len(again.points) == OVERHEAD
    assert first.to_dict() == run(f, None, rng=first.seed).to_dict()
    assert [path.name for path in ledger.parent.iterdir()] == [ledger.name]


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize("after", [2, 100])
def test_a_failed_run_repays_only_the_call_in_flight(failure, after, ledger, spy):
    def dying(x):
        if len(first.calls) > after:
            raise failure
        return sawtooth(x)

    with pytest.raises((fp.OracleError, KeyboardInterrupt)):
        run(first := spy(dying), ledger, vectorized=False)
    resumed = run(sawtooth, ledger, vectorized=False)
    whole = run(sawtooth, None, vectorized=False, rng=resumed.seed)
    assert outcome(resumed) == outcome(whole)
    assert resumed.queries <= whole.queries - after + RECHECKED


def test_a_run_that_spent_its_budget_ends_the_same_way_again(ledger):
    first, second = (run(np.sin, ledger, pieces=10**6, budget=150) for _ in range(2))
    assert first.decision == "undecided"
    assert outcome(second) == outcome(first)


@pytest.mark.parametrize(
    ("fixed", "each", "largest", "calls"), [(0, 60, 10, 15), (60, 0, 100, 3), (0, 1e-6, 100, 2)]
)
def test_a_slow_vectorised_function_gets_small_arrays_if_that_is_cheap(
    fixed, each, largest, calls, ledger, ask, spy, monkeypatch
):
    clock = [0.0]

    def slow(x):
        clock[0] += fixed + each * len(x)
        return x

    monkeypatch.setattr("funcprobe.oracles.calls.time", SimpleNamespace(perf_counter=lambda: clock[0]))
    ask(f := spy(slow), X, ledger=ledger, vectorized=True)
    assert max(map(len, f.calls)) <= largest
    assert len(f.calls) <= calls


def test_the_good_values_of_a_failing_array_are_kept(ledger, ask):
    with pytest.raises(fp.OracleError):
        ask(lambda x: np.where(x == X[20], np.nan, x), X, ledger=ledger)
    assert ask(lambda x: x, X, ledger=ledger)[1].queries == 1 + OVERHEAD


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGKILL")
def test_kill_9_loses_only_the_call_in_flight(ledger, script):
    dying = f"""
        import itertools, os, funcprobe as fp
        calls = itertools.count()
        def f(x):
            if next(calls) == 120:
                os.kill(os.getpid(), 9)
            return x % 1
        fp.check(f, "polynomial(1)", pieces=5, domain=(0, 5), vectorized=False, ledger={str(ledger)!r})
    """
    assert subprocess.run(script(dying)).returncode == -signal.SIGKILL
    resumed = run(sawtooth, ledger, vectorized=False)
    whole = run(sawtooth, None, vectorized=False, rng=resumed.seed)
    assert outcome(resumed) == outcome(whole)
    assert resumed.queries <= whole.queries - 120 + RECHECKED


@pytest.mark.parametrize(
    "edited",
    [np.sin, lambda x: x % 1 + 1e-9, lambda x: np.where(x > 4.5, 0, x % 1), lambda x: "label"],
)
def test_the_ledger_of_another_function_is_refused_untouched(edited, ledger):
    run(sawtooth, ledger, rng=0)
    before = ledger.read_bytes()
    with pytest.raises(fp.LedgerError, match=r"another function, or f was edited: at x = "):
        run(edited, ledger, rng=1)
    assert ledger.read_bytes() == before


@pytest.mark.parametrize("moved", [0.299, 0.301])
@pytest.mark.parametrize("levels", [(0.0, 1.0), ("off", "on")])
def test_a_jump_that_moved_a_little_is_noticed(moved, levels, ledger):
    fp.recover(lambda x: levels[x > 0.3], "constant", domain=(0, 1), eps=0.01, rng=0, ledger=ledger)
    with pytest.raises(fp.LedgerError, match="edited"):
        fp.recover(lambda x: levels[x > moved], "constant", domain=(0, 1), eps=0.01, ledger=ledger)


@pytest.mark.parametrize("pooled", [False, True])
@pytest.mark.parametrize("edges", [[1, 2, 3, 4, 5, 6], [0.08, 0.3, 0.7, 1.3, 1.6, 4]])
def test_an_edit_to_any_one_bracket_of_seven_is_noticed(edges, pooled, ledger):
    def recover(edited):
        def fee(x):
            bracket = np.searchsorted(edges, x)
            return 10.0 * bracket + (bracket == edited)

        f, domain = (fp.Pool(np.arange(7000) / 1000, fee), None) if pooled else (fee, (0, 7))
        return fp.recover(f, "constant", domain=domain, eps=0.01, rng=0, ledger=ledger)

    recover(None)
    for bracket in range(7):
        with pytest.raises(fp.LedgerError, match="edited"):
            recover(bracket)


def test_an_edit_to_a_huge_integer_is_noticed(ledger, ask):
    ask(lambda x: 2**62, X, ledger=ledger)
    with pytest.raises(fp.LedgerError, match="edited"):
        ask(lambda x: 2**62 + 1, X, ledger=ledger)


def test_checking_a_ledger_stays_inside_the_domain(ledger, spy):
    run(sawtooth, ledger)
    run(f := spy(sawtooth), ledger, domain=(1, 2))
    assert 1 < min(f.points) <= max(f.points) < 2
    with pytest.raises(fp.LedgerError, match="none of this question's points"):
        run(sawtooth, ledger, domain=(10, 20))


def test_a_pool_of_dates_resumes(ledger):
    pool = fp.Pool(np.arange("2024-01", "2024-05", dtype="datetime64[D]"), lambda day: str(day)[:7])
    first, second = (fp.check(pool, "constant", pieces=4, ledger=ledger) for _ in range(2))
    assert (outcome(second), second.queries) == (outcome(first), RECHECKED)


def execute(path, statement):
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute(statement)


def flip_an_answer(path):
    data, answer = path.read_bytes(), np.float64(X[50] * 3).tobytes()
    path.write_bytes(data.replace(answer, answer[:-1] + b"\1"))


DAMAGE = {
    "text": (lambda path: path.write_text("x,y\n1,2\n" * 50), "no ledger"),
    "one byte": (lambda path: path.write_text("\n"), "no ledger"),
    "another database": (lambda path: (path.unlink(), execute(path, "CREATE TABLE t (x)")), "no ledger"),
    "cut short": (lambda path: path.write_bytes(path.read_bytes()[:-4096]), "corrupt"),
    "overwritten": (lambda path: path.write_bytes(path.read_bytes()[:-4096] + b"\x55" * 4096), "corrupt"),
    "a flipped byte": (flip_an_answer, "checksum"),
    "an edited answer": (lambda path: execute(path, "UPDATE calls SET answers = 5 WHERE id = 9"), "checksum"),
    "no table": (lambda path: execute(path, "DROP TABLE calls"), "corrupt"),
    "no seed": (lambda path: execute(path, "DELETE FROM settings"), "corrupt"),
    "a later format": (lambda path: execute(path, "PRAGMA user_version = 2"), "version 2"),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_damaged_ledger_is_refused_untouched(name, ledger, ask, spy):
    damage, message = DAMAGE[name]
    ask(lambda x: x * 3, X, ledger=ledger, vectorized=False)
    damage(ledger)
    before = ledger.read_bytes()
    with pytest.raises(fp.LedgerError, match=message):
        ask(f := spy(lambda x: x * 3), X, ledger=ledger)
    assert (ledger.read_bytes(), f.calls) == (before, [])


def test_an_empty_file_is_a_new_ledger(ledger, ask):
    ledger.touch()
    assert [ask(np.sin, X, ledger=ledger)[1].queries for _ in range(2)] == [len(X) + TRIAL_QUERIES, OVERHEAD]


@pytest.mark.parametrize("name", ["no/such/folder", "."])
def test_a_ledger_that_cannot_be_opened_costs_no_query(name, tmp_path, ask, spy):
    with pytest.raises(fp.LedgerError, match="cannot be opened"):
        ask(f := spy(np.sin), X, ledger=tmp_path / name)
    assert not f.calls


def test_two_runs_cannot_share_a_ledger_at_once(ledger, ask):
    with Meter(np.sin, 1000, {"ledger": ledger}) as meter:
        meter.ask(X)
        with pytest.raises(fp.LedgerError, match="in use"):
            ask(np.sin, X, ledger=ledger)


@pytest.mark.skipif(sys.platform == "win32", reason="needs resource limits")
def test_a_full_disk_is_an_error_and_keeps_the_earlier_answers(ledger, script, ask):
    cramped = f"""
        import resource, numpy as np
        from funcprobe.oracles.meter import Meter
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000))
        with Meter(lambda x: print(x) or x, 1000, dict(ledger={str(ledger)!r}, vectorized=False)) as meter:
            meter.ask(np.arange(1, 101) / 16)
    """
    ended = subprocess.run(script(cramped), capture_output=True, text=True)
    assert "LedgerError" in ended.stderr
    assert "disk full" in ended.stderr
    stored = len(ended.stdout.split()) - 1
    assert ask(lambda x: x, X, ledger=ledger, vectorized=False)[1].queries == len(X) - stored + RECHECKED


def any_value(x):
    return VALUES[int(x)]


def assert_same(values, expected):
    """Equal and of one type, where NumPy's integers count as Python's."""
    assert list(values) == expected
    for value, original in zip(values, expected, strict=True):
        assert type(value) is type(original) or isinstance(original, np.integer | np.bool_)


def test_values_of_every_kind_come_back_the_same(ledger, ask):
    x = np.arange(len(VALUES), dtype=float)
    ask(any_value, x, ledger=ledger, vectorized=False)
    values, meter = ask(any_value, x, ledger=ledger, vectorized=False)
    assert_same(values, VALUES)
    assert meter.queries == RECHECKED


@pytest.mark.parametrize("dtype", ["f4", "u1", "?", "U8", "T", "M8[ns]", "O"])
def test_arrays_keep_their_type(dtype, ledger, ask):
    first, second = (ask(lambda x: x.astype(int).astype(dtype), X, ledger=ledger)[0] for _ in range(2))
    assert second.tolist() == first.tolist()
    assert second.dtype == first.dtype or dtype == "T"


@pytest.mark.parametrize("value", [object(), enum.Enum("Local", "A").A])
def test_a_value_without_a_stored_form_is_refused_at_once(value, ledger, ask, spy):
    with pytest.raises(fp.LedgerError, match=f"no form for a {type(value).__name__}"):
        ask(f := spy(lambda x: value), X, ledger=ledger)
    assert len(f.calls) == 1


def test_format_version_1_still_opens(ledger, ask):
    shutil.copy(Path(__file__).with_name("version1.ledger"), ledger)

    def f(x):
        return any_value(x) if x >= 0 else x * 3

    with Meter(f, 1000, {"ledger": ledger, "vectorized": False}) as meter:
        assert_same(meter.ask(np.arange(len(VALUES), dtype=float)), VALUES)
        assert meter.ask(-X).tolist() == (-3 * X).tolist()
        assert (meter.seed, meter.queries) == (2024, RECHECKED)


def test_rows_are_stored_as_digests_and_resumed(ledger, ask):
    rows = np.random.default_rng(0).normal(size=(30, 20_000))
    weights = rows[0].copy()
    ask(lambda x: x @ weights, rows[:20], ledger=ledger)
    assert ledger.stat().st_size < rows[0].nbytes / 4
    values, meter = ask(lambda x: x @ weights, rows, ledger=ledger)
    assert values == pytest.approx(rows @ weights)
    assert meter.queries == 10 + RECHECKED
    with pytest.raises(fp.LedgerError, match="edited"):
        ask(lambda x: x @ weights + x[:, 0], rows, ledger=ledger)
    with pytest.raises(fp.LedgerError, match="other inputs or another seed"):
        ask(lambda x: x @ weights, rows + 1, ledger=ledger)
    with pytest.raises(fp.LedgerError, match="another kind of input"):
        ask(np.sin, X, ledger=ledger)


def test_rows_of_labels_are_told_apart(ledger, ask):
    rows = np.array([["a b", "c"], ["a", "b c"], [1, "c"], ["1", "c"]], dtype=object)
    for _ in range(2):
        values, _ = ask(lambda x: [repr(row[0]) for row in x], rows, ledger=ledger)
        assert values.tolist() == ["'a b'", "'a'", "1", "'1'"]
