"""Which column holds what: as the user says, or by its name, or by its values."""

import re

import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.options import CHOSEN_ROLES, NO_COLUMN, ReadOptions
from nextpp.sources import names
from nextpp.sources.numbers import as_text, read_magnitudes

TIME_PARTS = ("year", "month", "day", "hour", "minute", "second")
_CATALOG_ROLES = ("depth", "event_type", "magnitude_type", "id", "updated", "place")
_DECISIVE_ROLES = ("time", "date", "magnitude", "mark", "sequence")  # where a tie is for the user to break
_SAMPLE_ROWS = 500
_DATE = (
    r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}日?|\d{1,2}[- ][A-Za-z]{3,9}\.?[-, ]+\d{2,4}|[A-Za-z]{3,9}\.? \d{1,2},? \d{4}"
)
_CLOCK = r"\d{1,2}:\d\d"


def choose_columns(table: pd.DataFrame, options: ReadOptions) -> dict[str, int]:
    """The position of each role's column."""
    if options.magnitude_column not in (None, NO_COLUMN) and options.mark_column is not None:
        raise NextppError("Name either a magnitude column or a mark column, not both.")
    chooser = _Chooser(table, options)
    chooser.choose_time()
    for role in ("sequence", "latitude", "longitude"):
        chooser.by_name(role)
    if options.mark_column is None:
        chooser.choose_magnitude()
    if "magnitude" in chooser.chosen:
        for role in _CATALOG_ROLES:
            chooser.by_name(role)
    elif options.mark_column is None:
        chooser.choose_mark()
    return chooser.chosen


class _Chooser:
    def __init__(self, table: pd.DataFrame, options: ReadOptions) -> None:
        self.header = [str(name) for name in table.columns]
        self.sample = table.iloc[:: len(table) // _SAMPLE_ROWS + 1]
        named = {role: name for role in CHOSEN_ROLES if (name := getattr(options, f"{role}_column")) is not None}
        found = {role: self._find(name, role) for role, name in named.items()}
        self.settled, self.chosen = set(named), {role: at for role, at in found.items() if at is not None}

    def _find(self, name: str, role: str) -> int | None:
        for spell in (str, str.casefold, names.key):
            spelt = [spell(column) for column in self.header]
            if spell(name.strip()) and spell(name.strip()) in spelt:
                return spelt.index(spell(name.strip()))
        if name == NO_COLUMN and role != "time":
            return None
        raise NextppError(f"There is no column {name!r} to read the {role} from. The columns are {self._all}.")

    @property
    def _all(self) -> str:
        return listing(filter(None, self.header), 30)

    def _values(self, position: int) -> pd.Series:
        text = as_text(self.sample.iloc[:, position])
        return text[text != ""]

    def _free(self, positions: list[int] | range) -> list[int]:
        return [position for position in positions if position not in self.chosen.values()]

    def _named(self, role: str) -> list[int]:
        return next(filter(None, map(self._free, names.matches(self.header, role))), [])

    def _shaped(self, pattern: str) -> list[int]:
        """The free columns whose values mostly match, but for those that say when a row was revised."""
        free = [
            position
            for position in self._free(range(len(self.header)))
            if names.role_of(self.header[position]) != "updated"
        ]
        return [position for position in free if self._has(position, pattern)]

    def _has(self, position: int, pattern: str) -> bool:
        values = self._values(position)
        return bool(len(values) and values.str.contains(pattern).mean() > 0.5)

    def _take(self, role: str, candidates: list[int]) -> None:
        if role in self.settled or role in self.chosen or not candidates:
            return
        if role in _DECISIVE_ROLES:
            candidates = [position for position in candidates if len(self._values(position))] or candidates
            candidates = [
                position for position in candidates if re.search(r"(?i)utc|gmt", self.header[position])
            ] or candidates
            if any(not self._values(candidates[0]).equals(self._values(other)) for other in candidates[1:]):
                raise NextppError(
                    f"More than one column could be the {role}: {listing(self.header[each] for each in candidates)}. "
                    f"Choose with --{role}-column, or rename one if their names are the same."
                )
        self.chosen[role] = candidates[0]

    def by_name(self, role: str) -> None:
        self._take(role, self._named(role))

    def choose_time(self) -> None:
        self.by_name("time")
        if "time" not in self.chosen:
            self.by_name("date")
            if "date" not in self.chosen and self._choose_parts():
                return
            if "date" in self.chosen and not self._has(self.chosen["date"], _CLOCK):
                self._take("time", self._shaped(f"^{_CLOCK}"))
                if "time" not in self.chosen and self._named("hour"):
                    for role in TIME_PARTS[3:]:
                        self.by_name(role)
                    return
            if "time" not in self.chosen and "date" in self.chosen:
                self.chosen["time"] = self.chosen.pop("date")
            self._take(
                "time", self._shaped(f"(?:{_DATE}).*{_CLOCK}") or self._shaped(f"^{_CLOCK}") or self._shaped(_DATE)
            )
            self._take(
                "time", [at for at in self._free(range(len(self.header))) if "time" in names.key(self.header[at])]
            )
        if "time" not in self.chosen:
            raise NextppError(f"No column looks like a time. Name it with --time-column: one of {self._all}.")
        if not self._has(self.chosen["time"], _DATE + r"|^\d{7}"):  # the hour alone, or else a plain number
            self.by_name("date")
            if self._has(self.chosen["time"], _CLOCK) and "date" not in self.chosen and not self._choose_parts(3):
                self._take("date", self._shaped(_DATE))

    def _choose_parts(self, count: int = len(TIME_PARTS)) -> bool:
        """Year, month and day in columns of their own, and perhaps the rest. A first `mm` is the month."""
        if not all(map(self._named, TIME_PARTS[:3])):
            return False
        for role in TIME_PARTS[:count]:
            self.by_name(role)
        if "hour" not in self.chosen:
            self._take("time", self._shaped(f"^{_CLOCK}"))
            self.chosen = {role: at for role, at in self.chosen.items() if role not in TIME_PARTS[4:]}
        return True

    def choose_magnitude(self) -> None:
        """Among columns for several scales, the only one that is filled in; or Mw, if it is."""

        def filled(position: int) -> bool:
            return bool((read_magnitudes(self.sample.iloc[:, position]).fillna(0) != 0).mean() > 0.9)

        general, letter, scales = map(self._free, names.matches(self.header, "magnitude"))
        full = list(filter(filled, scales))
        moment = [position for position in full if "mw" in names.key(self.header[position])]
        # In a log, a column named m, ms or mb is likelier to be metres, milliseconds or megabytes.
        catalog = "latitude" in self.chosen or not self._named("mark")
        self._take(
            "magnitude", general or (list(filter(filled, letter)) or moment or full or scales if catalog else [])
        )

    def choose_mark(self) -> None:
        """A column with a mark's name, or the only one left. A catalog that lacks its magnitudes gets neither."""
        if "latitude" not in self.chosen or not self._named("depth") or "magnitude" in self.settled:
            left = [position for position in self._free(range(len(self.header))) if self.header[position]]
            self._take("mark", self._named("mark") or (left if len(left) == 1 else []))
        if "mark" not in self.chosen:
            raise NextppError(
                "No column looks like a magnitude or a mark. Name it with --magnitude-column or --mark-column: one of "
                f"{self._all}. For events of a single kind, use --mark-column {NO_COLUMN}."
            )
