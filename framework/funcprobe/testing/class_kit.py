"""The conformance kit for function classes: a search for inputs on which a plugin breaks its word.

A failure is an `AssertionError` that shows the input. A pass is evidence, not proof.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from funcprobe.arguments import whole
from funcprobe.classes.lookup import ClassLike, function_class
from funcprobe.oracles.laws import law_of
from funcprobe.testing.class_laws import LAWS, SINGLE_LAWS, Subject

__all__ = ["ClassCheck", "check_class", "class_checks"]


@dataclass(frozen=True)
class ClassCheck:
    """One law of one class. Call it to run the search."""

    subject: Subject
    law: Callable[..., None]
    examples: int

    @property
    def __name__(self) -> str:  # pytest takes this for the test's id
        return f"{self.subject.cls.name}-{self.law.__name__}"

    def __call__(self) -> None:
        if self.law in SINGLE_LAWS:
            self.law(self.subject)
            return

        @settings(
            max_examples=self.examples,
            derandomize=True,
            deadline=None,
            database=None,
            phases=[Phase.generate],  # a failure's message holds its input, and shrinking takes long
            report_multiple_bugs=False,
            suppress_health_check=list(HealthCheck),
        )
        @given(st.data())
        def search(data: Any) -> None:
            self.law(self.subject, data.draw)

        search()


def class_checks(cls: ClassLike, *, domain: Any = (0.5, 3.0), examples: int = 50) -> list[ClassCheck]:
    """The kit's checks, for `pytest.mark.parametrize`. They draw x from `domain`."""
    law = law_of(domain)
    subject = Subject(function_class(cls, (law.lo, law.hi)), law)
    return [ClassCheck(subject, check, whole("examples", examples)) for check in (*SINGLE_LAWS, *LAWS)]


def check_class(cls: ClassLike, *, domain: Any = (0.5, 3.0), examples: int = 50) -> None:
    """Run every check of the kit, and raise an `AssertionError` that lists those that fail."""
    failures = []
    for check in class_checks(cls, domain=domain, examples=examples):
        try:
            check()
        except AssertionError as error:
            failures.append(f"{check.__name__}: {error}")
    if failures:
        raise AssertionError("\n".join(failures))
