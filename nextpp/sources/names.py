"""What agencies and people call each column."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

# For each role, patterns of names from the most to the least telling. Two matches of one pattern are a tie.
_PATTERNS = {
    "time": (
        r"(origin|event|o|ev)?(date)?(time|timestamp)(stamp|string|iso|value|iso8601)?|timesincestart|hh?mm(ss+)?|origin|hrmn"
        r"|timetimestamp|发震时刻|地震時間",
        r"t|ot|ts|times|timestamps|epoch|unixtime|(fecha)?hora|heure|(uhr)?zeit|ora|saat|dec(imal)?y(ea)?r|utc|gmt",
    ),
    "date": (r"(origin|event|o|ev)?date|y{2,4}mmdd|ddmmy{2,4}|mmddy{2,4}|fecha|datum|tarih|tanggal|tgl",),
    "year": (r"year|yr|yyyy|yy|ano|anno|annee|jahr|yil",),
    "month": (r"month|mon?|mm|mes|mese|mois|monat|ay",),
    "day": (r"day|da|dy|dd|dia|giorno|jour|tag|gun",),
    "day_of_year": (r"jday|julianday|doy|dayofyear",),
    "hour": (r"hour|hr|hh|ho|h|stunde",),
    "minute": (r"minutes?|min|mi|mn|mm|minuto",),
    "second": (r"seconds?|secs?|se|sc|ss+|s|segundo|sekunde|seconde",),
    "millisecond": (r"milli(second)?s?|msec",),
    "half_day": (r"ampm",),
    "zone": (r"timezone|tz|utcoffset",),
    "magnitude": (
        r"(pref(erred)?|event|ev)?mag(nitud[eo]?s?)?(value)?|buyukluk|xm|震级|規模|マグニチュード|규모",
        r"m",
        r"(mag(nitude?)?)?m(ww?|l|d|b|s|c|jma)(def|value)?|(local|moment|duration|coda)magnitude",
    ),
    "mark": (
        r"marks?",
        r"activity(name)?|conceptname",
        r"eventtype|typeevent",
        r"type",
        r"event(name)?|category|label|kind|action",
    ),
    "sequence": (r"seq(uence)?(id|idx)?", r"case(id|conceptname)?|traceid", r"session(id)?|ticket(id|no|number)?"),
    "latitude": (r"(origin|ev|epi)?lat(itud(e|ine)?)?(def|deg|[ns])?|evla|enlem|lintang|breite|緯度|纬度|위도",),
    "longitude": (
        r"(origin|ev|epi)?(long?|lng|longitud(e|ine)?)(def|deg|[ew])?|evlo|boylam|bujur|経度|经度|經度|경도",
    ),
    "depth": (
        r"(focal|origin)?(depth|dep|prof(undidad|ondita|ondeur)?|derinlik|kedalaman|tiefe|der|深さ|(震源)?深度|깊이)(def|k?m)?|evdp",
    ),
    "north_south": (r"ns|lathem(isphere)?",),
    "east_west": (r"ew|lonhem(isphere)?",),
    "latitude_minutes": (r"lat(itude)?min(utes)?",),
    "longitude_minutes": (r"lon(gitude)?min(utes)?",),
    "type": (r"(event|ev|e)type|et", r"type|tipo?|typ"),
    "magnitude_type": (r"mag(nitude)?type",),
    "id": (r"(event|ev|eq|public)id|unid", r"id"),
    "updated": (r"(last)?update[d]?(time|at)?|modification(time|date)|modified",),
    "place": (r"place|(event)?location(name)?|region(name)?|flynnregion|locality|description",),
}
_LONGEST = 200  # of a name, the letters that count
_COMPILED = {role: [re.compile(pattern) for pattern in patterns] for role, patterns in _PATTERNS.items()}


@lru_cache(maxsize=4_096)
def key(name: str) -> str:
    """A name without its case, accents, punctuation, bracketed unit or time zone."""
    plain = unicodedata.normalize("NFKD", name[:_LONGEST].casefold())
    plain = re.sub(r"\(.*?\)|\[.*?\]", "", plain) or plain
    words = re.sub(r"[\W_]+", "", unicodedata.normalize("NFC", re.sub("[\u0300-\u036f]", "", plain)))
    return re.sub(r"^(utc|gmt|local)(?=time|date)|(?<=.)(utc|gmt|local)$", "", words)


def says_utc(name: str) -> bool:
    return bool(re.search(r"(?i)(?:utc|gmt)(?!\s*[-+]\s*\d)", name))


def matches(header: Iterable[str], role: str) -> list[list[int]]:
    """For each of a role's patterns, the positions of the names that fit it."""
    keys = [key(name) for name in header]
    return [[position for position, each in enumerate(keys) if pattern.fullmatch(each)] for pattern in _COMPILED[role]]


@lru_cache(maxsize=4_096)
def role_of(name: str) -> str | None:
    return next((role for role in _COMPILED if any(matches([name], role))), None)


def known_roles(names: Iterable[str]) -> int:
    """How many roles the names cover. Names of one or two letters count for none: data has those too."""
    return len({role_of(name) for name in names if len(name) > 2} - {None})
