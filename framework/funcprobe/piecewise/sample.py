"""Points with their values and tolerances."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from funcprobe.arrays import Bools, Floats
from funcprobe.classes.checked import CheckedClass


@dataclass(frozen=True, eq=False)
class Sample:
    """Three arrays of one shape. It unpacks into the arguments of a fit."""

    x: Floats
    y: Floats
    tol: Floats

    def __len__(self) -> int:
        return len(self.x)

    def __iter__(self) -> Iterator[Floats]:
        return iter((self.x, self.y, self.tol))

    def __getitem__(self, index: Any) -> Self:
        return type(self)(self.x[index], self.y[index], self.tol[index])

    @classmethod
    def join(cls, *samples: "Sample") -> Self:
        return cls(*(np.concatenate(columns) for columns in zip(*samples, strict=True)))

    def matched_by(self, cls: CheckedClass, members: Floats) -> Bools:
        """Whether each point is within the tolerance of its own row of `members`."""
        return cls.matches(members, *self[:, None])[:, 0]

    def sorted(self) -> Self:
        """By ascending x, each x once."""
        return self[np.unique(self.x, return_index=True)[1]]
