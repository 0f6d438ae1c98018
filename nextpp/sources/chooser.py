"""Matching a table's columns to roles, by their names and by a sample of their values."""

import re

import pandas as pd

from nextpp.errors import NextppError, listing
from nextpp.events.options import CHOSEN_ROLES, NO_COLUMN, ReadOptions
from nextpp.sources import names
from nextpp.sources.numbers import as_text

_DECISIVE_ROLES = ("time", "date", "magnitude", "mark", "sequence")  # where a tie is for the user to break
_SAMPLE_ROWS = 500
_NOT_WHEN = re.compile(r"duration|elapsed|latency|spent|length|uptime|downtime")  # how long, in a time's clothing


class Chooser:
    """Gives each column at most one role. Roles that the user has settled are never guessed."""

    def __init__(self, table: pd.DataFrame, options: ReadOptions) -> None:
        self.header = [str(name) for name in table.columns]
        self.top = table.iloc[:100_000]
        self.sample = table.iloc[:: len(table) // _SAMPLE_ROWS + 1]
        self._values: dict[int, pd.Series] = {}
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
        raise NextppError(f"There is no column {name!r} to read the {role} from. The columns are {self.all}.")

    @property
    def all(self) -> str:
        return listing(filter(None, self.header), 30)

    def values(self, position: int) -> pd.Series:
        if position not in self._values:
            text = as_text(self.sample.iloc[:, position])
            self._values[position] = text[text != ""]
        return self._values[position]

    def free(self, positions: list[int] | range) -> list[int]:
        return [position for position in positions if position not in self.chosen.values()]

    def named(self, role: str) -> list[int]:
        return next(filter(None, map(self.free, names.matches(self.header, role))), [])

    def shaped(self, pattern: str) -> list[int]:
        """The free columns whose values mostly match, but for those that say when a row was revised."""
        free = [
            position
            for position in self.free(range(len(self.header)))
            if names.role_of(self.header[position]) != "updated"
            and not _NOT_WHEN.search(names.key(self.header[position]))
        ]
        return [position for position in free if self.has(position, pattern)]

    def has(self, position: int, pattern: str) -> bool:
        values = self.values(position)
        return bool(len(values) and values.str.contains(pattern).mean() > 0.5)

    def take(self, role: str, candidates: list[int]) -> None:
        if role in self.settled or role in self.chosen or not candidates:
            return
        if role in _DECISIVE_ROLES:
            candidates = [position for position in candidates if len(self.values(position))] or candidates
            candidates = [
                position for position in candidates if re.search(r"(?i)utc|gmt", self.header[position])
            ] or candidates
            if any(not self.values(candidates[0]).equals(self.values(other)) for other in candidates[1:]):
                raise NextppError(
                    f"More than one column could be the {role}: {listing(self.header[each] for each in candidates)}. "
                    f"Choose with --{role}-column, or rename one if their names are the same."
                )
        self.chosen[role] = candidates[0]

    def by_name(self, role: str) -> None:
        self.take(role, self.named(role))
