"""The SQLite file of paid answers. docs/black-boxes.md describes its format."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from os import PathLike
from pathlib import Path
from zlib import crc32

import numpy as np

from funcprobe.arrays import Bools, Floats, Values
from funcprobe.errors import InputError
from funcprobe.oracles.audit import telling
from funcprobe.oracles.calls import show
from funcprobe.oracles.errors import LedgerError
from funcprobe.oracles.packing import pack, unpack
from funcprobe.oracles.values import as_values, differing, joined, missing

VERSION = 1
_APPLICATION = int.from_bytes(b"fprb")
_SCHEMA = (
    f"PRAGMA application_id = {_APPLICATION}",
    f"PRAGMA user_version = {VERSION}",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE calls (
        id INTEGER PRIMARY KEY,
        key_type TEXT NOT NULL, keys BLOB NOT NULL,
        answer_type TEXT NOT NULL, answers BLOB NOT NULL,
        checksum INTEGER NOT NULL
    )""",
)


class Ledger:
    """An open ledger, locked against other runs. A new one starts with the given settings."""

    def __init__(self, path: str | PathLike[str], **settings: str) -> None:
        if not isinstance(path, str | PathLike):
            raise InputError(f"ledger must be the path of a file, not {path!r}")
        self.path = Path(path).expanduser()
        with self._explained("opened"):
            self._file = sqlite3.connect(self.path.absolute(), timeout=1, isolation_level=None)
        try:
            with self._explained("opened"):
                self.settings = self._open(settings)
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        self._file.close()

    def refusal(self, why: str) -> LedgerError:
        return LedgerError(
            f"the ledger {self.path} {why}. It is left as it is; name another file to start anew"
        )

    def store(self, keys: Values, values: Values) -> None:
        """Commit the answers of one call."""
        try:
            record = (*pack(keys), *pack(values))
        except TypeError as error:
            raise LedgerError(
                f"the ledger cannot store what f gave, as {error}: use numbers or text"
            ) from error
        with self._explained("written"):
            self._file.execute(
                "INSERT INTO calls VALUES (NULL, ?, ?, ?, ?, ?)", (*record, _checksum(*record))
            )

    def read(self, like: Values) -> "Answers":
        """The stored answers whose keys have the type of these."""
        wanted, keys, values, other = pack(like[:0])[0], [], [], False
        with self._explained("read"):
            for (key_type, answer_type), records in groupby(self._records(), lambda record: record[::2]):
                if key_type != wanted:
                    other = True
                    continue
                _, key_parts, _, answer_parts = zip(*records, strict=True)
                keys.append(unpack(key_type, b"".join(key_parts)))
                values.append(unpack(answer_type, b"".join(answer_parts)))
        if other and not keys:
            raise self.refusal("was made for another function, with another kind of input")
        if any(missing(part).any() for part in values):
            raise self.refusal("was made for another function: it holds labels that this one lacks")
        return Answers(np.concatenate(keys), joined(values)) if keys else Answers(like[:0], np.empty(0))

    def require_repeated(self, points: Values, before: Values, f: Callable[[Values], Values]) -> None:
        """Refuse this ledger unless f gives these answers again."""
        if not len(points):
            raise self.refusal("has none of this question's points: it is for other inputs or another seed")
        now = f(points)
        slack = 1e-11 if points.ndim == 1 else 1e-4  # a model may sum in single precision, in any order
        for i in np.flatnonzero(differing(before, now, slack)):
            change = f"at {show(points[i])} it holds {before[i]}, and f gives {now[i]}"
            raise self.refusal(f"was made for another function, or f was edited: {change}")

    def _open(self, settings: dict[str, str]) -> dict[str, str]:
        run = self._file.execute
        run("PRAGMA locking_mode = EXCLUSIVE")  # which also lets the log do without shared memory
        run("PRAGMA schema_version")  # a first read, which undoes a creation that was cut short
        new = self.path.stat().st_size == 0
        if not new and run("PRAGMA application_id").fetchone() != (_APPLICATION,):
            raise self.refusal("is corrupt, or is no ledger")
        run("BEGIN EXCLUSIVE")
        if new:
            for statement in _SCHEMA:
                run(statement)
            self._file.executemany("INSERT INTO settings VALUES (?, ?)", settings.items())
        run("COMMIT")
        if (version := run("PRAGMA user_version").fetchone()[0]) != VERSION:
            raise self.refusal(f"has format version {version}, and this funcprobe reads version {VERSION}")
        stored = dict(run("SELECT name, value FROM settings").fetchall())
        if run("PRAGMA quick_check").fetchall() != [("ok",)] or not str(stored.get("seed")).isdecimal():
            raise self.refusal("is corrupt")
        run("PRAGMA journal_mode = WAL")
        run("PRAGMA synchronous = NORMAL")
        return stored

    def _records(self) -> Iterator[tuple[str, bytes, str, bytes]]:
        rows = self._file.execute(
            "SELECT key_type, keys, answer_type, answers, checksum FROM calls ORDER BY id"
        )
        for row in rows:
            if tuple(map(type, row)) != (str, bytes, str, bytes, int) or _checksum(*row[:4]) != row[4]:
                raise self.refusal("is corrupt: an answer fails its checksum")
            yield row[:4]

    @contextmanager
    def _explained(self, action: str) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise LedgerError(f"the ledger {self.path} is in use by another run") from error
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                hint = "Is the disk full? Earlier answers are safe: make room and run again"
                raise LedgerError(f"the ledger {self.path} cannot be {action}: {error}. {hint}") from error
            if isinstance(error, OSError) or code in (sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                raise LedgerError(f"the ledger {self.path} cannot be {action}: {error}") from error
            raise self.refusal(f"is corrupt, or is no ledger ({error})") from error


class Answers:
    """Answers by ascending key. Where a key was stored twice, the later answer stands."""

    def __init__(self, keys: Values, values: Values) -> None:
        self.keys, latest = np.unique(keys[::-1], return_index=True)
        self.values = values[::-1][latest]

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, keys: Values) -> tuple[Bools, Values]:
        """Which keys are known, and the answers to those."""
        if not len(self):
            return np.zeros(len(keys), dtype=bool), self.values
        place = np.minimum(np.searchsorted(self.keys, keys), len(self) - 1)
        known = self.keys[place] == keys
        values = self.values[place[known]]
        return known, as_values(values.tolist()) if values.dtype == object else values

    def sample(
        self, size: int, points: Values, keys: Values, place_of: Callable[[Values], Floats] | None
    ) -> tuple[Values, Values]:
        """Some points that are likely to show an edit of f, and their answers."""
        if points.ndim > 1:  # of a row there is only a digest, so the rows must come from the batch in hand
            known, values = self.find(keys)
            chosen = np.linspace(0, len(values) - 1, min(size, len(values))).astype(int)
            return points[np.flatnonzero(known)[chosen]], values[chosen]
        place = place_of(self.keys) if place_of else np.linspace(0, 1, len(self))
        inside = np.flatnonzero(~np.isnan(place))
        inside = inside[np.argsort(place[inside], kind="stable")]
        chosen = inside[telling(place[inside], self.values[inside], size)]
        return self.keys[chosen], self.values[chosen]


def _checksum(key_type: str, keys: bytes, answer_type: str, answers: bytes) -> int:
    return crc32(answers, crc32(answer_type.encode(), crc32(keys, crc32(key_type.encode()))))
