"""Finding the table among the rows of a text file or a sheet: its header, and the rows that are data."""

import re
from collections import Counter
from collections.abc import Sequence

import pandas as pd

from nextpp.errors import NextppError
from nextpp.limits import check_columns
from nextpp.sources.names import known_roles, role_of

ROWS_TO_SNIFF = 300
Row = Sequence[str]

_DATE_OR_CLOCK = re.compile(r"\d[-/.]\d+[-/.]\d|\d:\d\d")
_NUMBER = re.compile(r"[-+]?[\d.,]+")


def usual_width(rows: Sequence[Row]) -> int:
    """The commonest number of fields, among rows that have a digit and are not comments if there are any."""
    filled = [row for row in rows if any(row)]
    data = [row for row in filled if not row[0].startswith("#") and re.search(r"\d", "".join(row))]
    widths = Counter(map(len, data or filled))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def find_header(rows: Sequence[Row], width: int) -> tuple[tuple[int, int, bool], int] | None:
    """The best row of names, as a score and a position: the one that names most roles, then the fullest."""
    scored: list[tuple[tuple[int, int, bool], int]] = []
    for position, row in enumerate(rows):
        names = [name for name in header_names(row) if name]
        dated = any(_DATE_OR_CLOCK.search(name) for name in names)
        numbers = sum(bool(_NUMBER.fullmatch(name)) for name in names)
        comment = bool(row) and row[0].lstrip().startswith(("#", "%", "//"))
        if len(row) >= width and len(names) > 2 and (dated or numbers > len(names) / 2) and scored and not comment:
            if max(scored)[0][0] > 1:
                break  # the data has begun
        elif (
            names
            and not dated
            and numbers < len(names) / 2
            and (known_roles(names) > 1 or len(names) >= max(min(2, width), width / 2))
        ):
            scored.append(((known_roles(names), min(len(names), width), not comment), -position))
    return (max(scored)[0], -max(scored)[1]) if scored else None


def header_names(row: Row) -> list[str]:
    return [" ".join(name.split()).lstrip("#%/ ") for name in row]


def no_header() -> NextppError:
    return NextppError("The file has no header. Add a first line that names the columns, such as: time,mark")


def name_columns(cells: pd.DataFrame, header: Row) -> pd.DataFrame:
    """`cells` are the rows below the header. Blank rows, notes and repeats of the header are not data."""
    names = header_names(header)
    check_columns(len(names))
    wordy = cells[~cells[0].between("0", ":", inclusive="left")]  # rows that do not begin with a digit
    first, second = wordy[0].str.strip(), wordy.get(1, wordy[0]).str.strip()
    suspects = wordy[first.str.match("[#%/]") | (first == header[0].strip()) | (first == "") | (second == "")]
    if len(suspects):
        text = suspects.apply(lambda column: column.str.strip())
        filled = (text != "").sum(axis=1)
        # A full row may begin with a ticket such as #A12.
        comment = text[0].str.match(r"#|%|//") & ((filled < len(names)) | text[0].str.match(r"\W+(?:\s|$)"))
        comment &= ~text.iloc[:, 1:].apply(lambda column: column.str.contains(_DATE_OR_CLOCK.pattern)).any(
            axis=1
        ) | text[0].str.match(r"\W+\s")
        repeated = (text.iloc[:, : len(header)] == [name.strip() for name in header][: text.shape[1]]).all(axis=1)
        lone = (filled == 1) & (text[0] != "") & ~text[0].str.match(r"[-+]?\d") & (len(names) > 1)
        skipped = (filled == 0) | comment | repeated
        # A lone phrase above or below the data is a note. Among the data it may be a broken row, and is counted.
        data = cells.index.difference(suspects.index[skipped | lone])
        outside = ~suspects.index.to_series().between(data.min(), data.max())
        cells = cells.drop(suspects.index[skipped | (lone & outside)])
    if len(cells) and cells.shape[1] > len(names):
        _check_extra_fields(cells, names)
    return cells.reindex(columns=range(len(names)), fill_value="").set_axis(names, axis=1)


def _check_extra_fields(cells: pd.DataFrame, names: list[str]) -> None:
    """Fields past the header are ignored if they plainly continue the last column, and nothing has been shifted."""
    text = cells.apply(lambda column: column.str.strip())
    long = (text.iloc[:, len(names) :] != "").any(axis=1)
    numeric = text.apply(lambda column: column.str.match(r"[-+]?\.?\d")).iloc[:, : len(names) + 1]
    named, usual = numeric.iloc[:, :-1], numeric.iloc[:, :-1].mean() > 0.5
    roles = [role_of(name) for name in names]
    shifted = (
        ((named != usual) & (text.iloc[:, : len(names)] != ""))
        .loc[:, [role not in (None, "place") for role in roles]]
        .any(axis=1)
    )
    continues = ~numeric.iloc[:, -1] & (~named.iloc[:, -1] | (roles[-1] == "magnitude")) & (roles[-1] != "mark")
    footer = ~named[0] & usual[0] & (text.index > text.index[named[0]].max())
    if (wrong := long & ~footer & (shifted | ~continues)).any():
        raise NextppError(
            f"{str(cells.index.name).title()} {wrong.idxmax()} has more fields than the header has names. "
            "Name every column, and put double quotes around any value that contains the separator."
        )
