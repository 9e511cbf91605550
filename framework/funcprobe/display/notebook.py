"""Results as HTML, for notebooks. Colours are left to the notebook's theme, but for one stripe."""

from collections.abc import Iterable, Sequence
from html import escape
from itertools import groupby

from funcprobe.display.evidence import witness_rows
from funcprobe.piecewise.distance import Distance
from funcprobe.piecewise.function import PiecewiseFunction
from funcprobe.piecewise.verdict import Verdict, spell
from funcprobe.results import Result

_STRIPES = {"accept": "#2e9e5b", "reject": "#d64545", "undecided": "#d99a1b"}
_PLAIN_STRIPE = "#4c83c3"
_TABLED_PIECES = 20  # longer listings are cut short by the result itself


def html(result: Result) -> str:
    """The result's own sentences, with its pieces or its witness as a table."""
    headline, *lines = str(result).split("\n")
    fit = result.fit if isinstance(result, Distance) else result
    parts = [_paragraph(f"<strong>{escape(headline)}</strong>")]
    for listed, group in groupby(lines, key=lambda line: line.startswith("  ")):
        if not listed:
            parts += [_paragraph(escape(line)) for line in group if line]
        elif isinstance(fit, PiecewiseFunction) and fit.pieces <= _TABLED_PIECES:
            begins = map(spell, [fit.domain[0], *fit.breakpoints])
            parts.append(
                _table(
                    ["from", "break", "formula"], zip(begins, ["", *fit.kinds], fit.formulas, strict=False)
                )
            )
        else:
            parts.append("<pre>{}</pre>".format(escape("\n".join(group))))
    if isinstance(result, Verdict) and result.witness is not None:
        parts.insert(-1, _table(["x", "f(x)"], witness_rows(result.witness)))
    outcome = getattr(result, "decision", None) or ("" if getattr(result, "complete", True) else "undecided")
    style = f"border-left: 4px solid {_STRIPES.get(outcome, _PLAIN_STRIPE)}; padding: 0.1em 0.8em"
    # The classes keep MathJax from reading a dollar sign in a label as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'


def _paragraph(content: str) -> str:
    return f'<p style="margin: 0.3em 0">{content}</p>'


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    style = 'style="text-align: left; padding: 0.15em 0.8em"'
    head = "".join(f"<th {style}>{title}</th>" for title in header)
    lines = ("".join(f"<td {style}>{escape(cell)}</td>" for cell in row) for row in rows)
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>"
