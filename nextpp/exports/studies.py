"""A study's tables as CSV, Markdown and LaTeX."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

import pandas as pd

from nextpp.errors import printable
from nextpp.runs.studies.results import Study
from nextpp.sources.export import spreadsheet_bytes

_LATEX = {
    **{letter: f"\\{letter}" for letter in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "[": "{[}", "]": "{]}"},
    **{"<": "$<$", ">": "$>$", "|": "$|$", "*": "{*}", "±": r"$\pm$", "τ": r"$\tau$", "≥": r"$\geq$"},
}


def _one_line(text: object) -> str:
    return printable(" ".join(str(text).split()))


def markdown_text(text: object) -> str:
    """Markup is escaped, and so is what would be made a link."""
    return re.sub(r"([\\`*_\[\]<>|&#~$@]|:(?=\S)|(?<=www)\.|^[-+=])(?<!^-(?=\d))", r"\\\1", _one_line(text))


def latex_text(text: object) -> str:
    escaped = _one_line(text).translate(str.maketrans(_LATEX))
    return re.sub(r"^-(?=\d)", "$-$", escaped)


def markdown_table(table: pd.DataFrame) -> str:
    head, *rows = (f"| {' | '.join(map(markdown_text, row))} |" for row in _rows(table))
    return "\n".join([head, "|---" * table.shape[1] + "|", *rows])


def _rows(table: pd.DataFrame) -> list[Iterable[object]]:
    return [table.columns, *table.to_numpy()]


def markdown(study: Study, depth: int = 1) -> str:
    parts = [f"{'#' * depth} {markdown_text(study.title)}", markdown_text(study.outline)]
    for heading, table in study.tables().items():
        parts += [f"{'#' * (depth + 1)} {heading}", markdown_table(table)]
        if heading == "Results" and study.notices:
            parts.append("\n".join(f"- {markdown_text(notice)}" for notice in study.notices))
    return "\n\n".join(parts) + "\n"


def latex(study: Study) -> str:
    """Each table is a float, and needs the booktabs package."""
    floats = []
    for heading, table in study.tables().items():
        notes = {"Results": (study.outline, *study.notices), "Beside the paper's figures": study.plan.notices}
        caption = " ".join([f"{study.title}. {heading}.", *notes.get(heading, ())])
        head, *rows = (" & ".join(map(latex_text, row)) + r" \\" for row in _rows(table))
        columns = "p{.4\\linewidth}lp{.35\\linewidth}" if "Claim" in table else "l" + "r" * (table.shape[1] - 1)
        lines = [r"\begin{table}", r"\centering\small", rf"\caption{{{latex_text(caption)}}}"]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", head, r"\midrule", *rows, r"\bottomrule"]
        floats.append("\n".join([*lines, r"\end{tabular}", r"\end{table}", ""]))
    return "% Needs \\usepackage{booktabs}\n" + "\n".join(floats)


def _csv(study: Study, rows: pd.DataFrame) -> bytes:
    """Each row says what it was measured on, so that several studies can be merged."""
    plan = study.plan
    origin = {"data": plan.description.source.name, "split": study.split, "time_unit": plan.description.time_unit}
    return spreadsheet_bytes(rows.assign(**origin, max_seconds=plan.design.max_seconds))


class StudyFile(NamedTuple):
    title: str
    media_type: str
    write: Callable[[Study], bytes]


FILES = {
    "results.csv": StudyFile("CSV", "text/csv", lambda study: _csv(study, study.results.reset_index())),
    "results.md": StudyFile("Markdown", "text/markdown", lambda study: markdown(study).encode()),
    "results.tex": StudyFile("LaTeX", "application/x-tex", lambda study: latex(study).encode()),
    "runs.csv": StudyFile("Every run (CSV)", "text/csv", lambda study: _csv(study, study.runs)),
}
