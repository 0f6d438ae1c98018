"""Columns as text, numbers, magnitudes, depths and coordinates. A value that cannot be read becomes missing."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa

from nextpp.errors import NextppError

_NUMBER = r"[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_THOUSANDS = r"[-+]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?"
_PLAUSIBLE_MAGNITUDES = (-8, 9.89)  # outside lie placeholders such as -9.99, 9.9 and 99
_DEEPEST_KM = 900
_ANGLE = (
    r"(?i)^([NSEW])?\s*(-?[\d.,]+)\s*"
    r"""(?:[°º˚]\s*(?:([\d.,]+)\s*['′’]?\s*(?:([\d.,]+)\s*(?:["″”]|''|′′)?)?)?)?"""  # minutes and seconds
    r"\s*([NSEW])?$"
)


def _strings(column: pd.Series) -> pd.Series:
    try:
        return column.astype(str)
    except (UnicodeError, pa.ArrowInvalid):
        raise NextppError(f"Column {column.name!r} holds values that are not valid text. Save it as UTF-8.") from None


def as_text(column: pd.Series) -> pd.Series:
    return _strings(column).fillna("").str.strip()


def read_text(column: pd.Series) -> pd.Series:
    """Text without the apostrophe that exports put before a formula."""
    text = as_text(column)
    return text.str.replace(r"^'([-=+@])", r"\1", regex=True) if text.str.startswith("'").any() else text


def read_labels(column: pd.Series) -> pd.Series:
    """Names, with the differences that cannot be seen taken out."""
    codes, distinct = pd.factorize(read_text(column))
    labels = pd.Series(distinct, dtype=str).str.replace("[\\x00\u200b\ufeff]", "", regex=True).str.normalize("NFC")
    labels = labels.str.replace("[\\s\xa0]+", " ", regex=True).str.strip()
    labels = labels.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)  # whole numbers saved as floats
    return labels.where(labels != "").take(codes).set_axis(column.index)


def read_numbers(column: pd.Series, decoration: str | None = None, small: bool = False) -> pd.Series:
    """Accepts a decimal point or comma, and refuses a column that could be read both ways.

    `decoration` matches words that may stand around a number, such as its unit. `small` numbers have no thousands.
    """
    if column.dtype.kind in "iuf":
        numbers = column.astype(np.float64)
    else:
        text = _strings(column)
        try:
            numbers = _cast(text.mask(text == ""))
        except pa.ArrowInvalid:
            text = _plain(as_text(text), decoration)
            text = text.str.replace(",", ".") if small else _with_decimal_points(text, column.name)
            numbers = _cast(text.where(text.str.fullmatch(_NUMBER)))
    return numbers.where(np.isfinite(numbers))


def _cast(text: pd.Series) -> pd.Series:
    return pa.array(text.astype(str)).cast(pa.float64()).to_pandas().set_axis(text.index)


def _plain(text: pd.Series, decoration: str | None) -> pd.Series:
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("[−–]", "-", regex=True)
    if decoration:
        text = text.str.replace(decoration, "", regex=True)
    text = text.str.replace(r"^\(([\d.,]+)\)$|^([\d.,]+)-$", r"-\1\2", regex=True)  # as accountants write it
    return text.str.replace(r"(\d)[ '’](\d{3})", r"\1\2", regex=True).str.replace(
        r"(\d)[ '’](\d{3})", r"\1\2", regex=True
    )


def _with_decimal_points(text: pd.Series, name: object) -> pd.Series:
    with_comma = text[text.str.fullmatch(r"[-+]?[\d.,]*,[\d.,]+(?:[eE][-+]?\d+)?")]
    if with_comma.empty:
        return text
    if not with_comma.str.fullmatch(_THOUSANDS).all():
        return text.str.replace(r"\.(\d{3})(?:\.(\d{3}))?,", r"\1\2,", regex=True).str.replace(",", ".")
    if text.str.contains(".", regex=False).any() or with_comma.str.count(",").max() > 1:
        return text.str.replace(",", "")
    raise NextppError(
        f"In column {name!r}, the comma in {with_comma.iloc[0]!r} could mark decimals or thousands. "
        "Save the file with decimal points and no thousands separators."
    )


def read_decimals(column: pd.Series, decoration: str | None = None) -> pd.Series:
    return read_numbers(column, decoration, small=True)


def read_magnitudes(column: pd.Series) -> pd.Series:
    magnitudes = read_decimals(column, r"(?i)^m[a-z_]{0,4}\s*=?\s*|[-\s]*\(?m[a-z_]{0,4}\)?$")  # M4.5, 4.5 Mw
    return magnitudes.where(magnitudes.between(*_PLAUSIBLE_MAGNITUDES))


def read_depths(column: pd.Series) -> pd.Series:
    """In km. Depths are in metres if the header says so, or if no earthquake could be that deep."""
    depths = read_decimals(column, r"(?i)\s*km$")
    in_metres = re.search(r"(?i)[^a-z]m(et(er|re)s)?\W*$", str(column.name)) or (depths > _DEEPEST_KM).mean() > 0.25
    depths = depths / 1_000 if in_metres else depths
    return depths.where(depths.between(-10, _DEEPEST_KM))


def read_degrees(column: pd.Series, limit: float) -> pd.Series:
    """Decimal degrees, or degrees and minutes, signed or with a compass letter in the value or the header."""
    degrees = read_decimals(column)
    if degrees.isna().any():
        pieces = as_text(column[degrees.isna()]).str.extract(_ANGLE)
        whole, minutes, seconds = (read_decimals(pieces[index]) for index in (1, 2, 3))
        negative = pieces[0].fillna(pieces[4]).str.upper().isin(["S", "W"]) | pieces[1].str.startswith("-")
        size = whole.abs() + minutes.fillna(0) / 60 + seconds.fillna(0) / 3_600
        degrees = degrees.fillna(size.mask(negative, -size))
    if re.search(r"(?i)[^a-z/](s|w|south|west)\W*$", str(column.name)) and not (degrees < 0).any():
        degrees = -degrees
    return degrees.where(degrees.abs() <= limit)
