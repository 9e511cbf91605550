"""What the fitting hooks answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from funcprobe.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Fit:
    """Whether some member fits one sample. Only "inconsistent" counts toward a rejection."""

    status: Literal["consistent", "inconsistent", "unknown"]
    member: Floats | None = None
    certificate: Ints | None = None

    @classmethod
    def consistent(cls, member: ArrayLike) -> Self:
        """This member is within the tolerance at every point."""
        return cls("consistent", member=np.asarray(member, dtype=float).reshape(-1))

    @classmethod
    def inconsistent(cls, certificate: ArrayLike) -> Self:
        """No member fits the points at these indices."""
        return cls("inconsistent", certificate=np.unique(np.asarray(certificate, dtype=np.int64)))

    @classmethod
    def unknown(cls) -> Self:
        """Neither was shown, as when an optimiser fails."""
        return cls("unknown")


@dataclass(frozen=True, eq=False)
class Fits:
    """The fits of many rows.

    Where `inconsistent` is false, a row of `members` is a proposal, or NaN. The core checks its
    residuals, so a row is consistent if they pass and unknown otherwise. `certificates` holds
    indices into each inconsistent row; left out, the whole row is the certificate.
    """

    members: Floats
    inconsistent: Bools
    certificates: Ints | None = None

    @classmethod
    def stack(cls, fits: Sequence[Fit]) -> Self:
        size = max((len(fit.member) for fit in fits if fit.member is not None), default=0)
        length = max((len(fit.certificate) for fit in fits if fit.certificate is not None), default=0)
        members = np.full((len(fits), size), np.nan)
        certificates = np.zeros((len(fits), length), dtype=np.int64)
        for row, fit in enumerate(fits):
            if fit.member is not None:
                members[row] = fit.member
            if fit.certificate is not None:
                certificates[row] = np.resize(fit.certificate, length)
        return cls(members, np.array([fit.status == "inconsistent" for fit in fits], bool), certificates)


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedFits(Fits):
    """Fits whose members the core has checked."""

    consistent: Bools


@dataclass(frozen=True, eq=False)
class Erm:
    """For each row, the best member found, its mismatches, and the fewest that any member can have.

    The two counts differ only where a fit was unknown or the search was cut short. A row whose
    anchor fits no member has a NaN member, and every point counts as a mismatch.
    """

    members: Floats
    mismatches: Ints
    at_least: Ints
