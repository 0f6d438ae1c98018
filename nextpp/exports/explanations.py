"""What the report and the dashboard say around a forecast's figures. A log's has no words of seismology."""

from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from nextpp.analysis.names import title
from nextpp.events.aftershocks import BRANCHING_DAYS
from nextpp.exports.record import filters_in_words

if TYPE_CHECKING:
    from nextpp.analysis.forecasts.outcome import Forecast

_PARAMETERS = {
    "background_per_day": ("Background rate", "Earthquakes a day that no earlier one triggers"),
    "productivity": ("Productivity", "K in the rate K·e^(α·ΔM)·(t + c)^−p that an earthquake adds"),
    "alpha": ("α", "How fast productivity grows with magnitude above completeness, ΔM"),
    "c_days": ("Omori c", "Days before the decay sets in"),
    "p": ("Omori p", "How fast that rate decays with the days since, t"),
    "productivity_factor": ("Productivity factor", "This sequence's productivity, over the model's own"),
    "omori_p_change": ("Change in p", "Above 0, this sequence decays faster than the model would have it"),
    "alpha_change": ("Change in α", "Above 0, its large earthquakes trigger more than the model would have it"),
    "network_share": ("Network share", "How much of the network's correction is used, from 0 to 1"),
    "rate_factor": ("Rate factor", "The overall rate, over the model's own"),
    "rate": ("Rate", "Events per time unit"),
    "background": ("Background rate", "Events per time unit that no earlier one triggers"),
    "decay": ("Decay", "How fast an event's effect fades, per time unit"),
    "branching_ratio": ("Branching ratio", "Events that each one triggers; from 1 up, they multiply without end"),
}
_MODELS = {
    "nextpp": "NEXTPP is a neural point process, which gives the rate of each kind of event from the events so far.",
    "etas": "ETAS is the standard model of aftershocks: each earthquake triggers more, at a rate that grows with its "
    "magnitude and decays by Omori's law.",
    "hawkes": "In the Hawkes process, each event raises the rate of others by an amount that fades exponentially.",
    "poisson": "In the Poisson process, events come at a constant rate.",
}


class Chart(NamedTuple):
    heading: str
    reading: str


def charts(forecast: "Forecast") -> dict[str, Chart]:
    """By the name of the function in `nextpp.figures` that draws each."""
    seismic, name = bool(forecast.description.law), title(forecast.model)
    baseline = f" Orange is the same from {title(forecast.baseline.model)}." if forecast.baseline else ""
    seen = len(forecast.fan["observed"].dropna()) > 1
    return {
        "fan": Chart(
            "How many, by when",
            f"Half of {name}'s futures lie in the inner band, and 95% in the outer one.{baseline}"
            + " A sound forecast mostly keeps the observed count inside the outer band." * seen
            + " Each future ends at the last event asked for." * (forecast.arrivals is not None),
        ),
        "futures": Chart(
            "Single futures",
            "Each row is one way that things could go on, and each dot an event"
            + (": the larger and higher, the greater its magnitude." if seismic else ", coloured by its mark."),
        ),
        "next_time": Chart(
            "When the next event comes",
            "Read up from a wait to the chance that the next event has come by then. The median is at 50%.",
        ),
        "next_mark": Chart(
            "How large it is" if seismic else "What it is",
            f"The chance that the next event is of each {'magnitude' if seismic else 'of the likeliest marks'}, "
            "whenever it comes.",
        ),
    }


def table_note(forecast: "Forecast") -> str:
    counts = [
        count
        for each in forecast.side_by_side
        for window in each.windows
        for count in (window.count, *window.bins.values(), *window.marks.values())
    ]
    return (
        "Counting starts at the issue time. 95% of futures lie within the range."
        + " ≥ marks a figure that may be higher, because futures stopped at the event cap."
        * any(count.lower_bounds for count in counts)
        + " Observed is what the data holds after the issue time." * any(count.observed is not None for count in counts)
    )


def parameters(forecast: "Forecast") -> pd.DataFrame:
    """For reading: a row a parameter, with a column for each model."""
    models, law, rows = forecast.side_by_side, forecast.description.law, []
    if law:
        for label, value, meaning in (
            ("Completeness Mc", f"{law.mc:g}", "The smallest magnitude that is counted"),
            ("b-value", f"{law.b_value:.2f}", "Each unit of magnitude is 10^b times rarer"),
            ("Largest magnitude", f"{law.max_magnitude:.1f}", "No future holds a larger earthquake"),
        ):
            rows.append([label, *[value] * len(models), meaning])
    fitted = dict.fromkeys(name for each in models for name in each.parameters)
    for name in [
        *(name for name in _PARAMETERS if name in fitted),
        *(name for name in fitted if name not in _PARAMETERS),
    ]:
        label, meaning = _PARAMETERS.get(name, (name, ""))
        values = [f"{float(f'{each.parameters[name]:.3g}'):,g}" if name in each.parameters else "–" for each in models]
        meaning += f". It counts the first {BRANCHING_DAYS:g} days" * (
            name == "branching_ratio" and "omori_p_change" in fitted
        )
        unit = forecast.description.time_unit.removesuffix("s")
        rows.append([label, *values, meaning.replace("time unit", unit)])
    return pd.DataFrame(rows, columns=["Parameter", *(title(each.model) for each in models), "Meaning"])


def method(forecast: "Forecast") -> str:
    sentences = [_MODELS[each.model] for each in forecast.side_by_side]
    if forecast.baseline:
        sentences.append("That baseline is fitted to the events before the issue time.")
    sentences.append(
        f"Each of the {forecast.futures:,} futures starts from the events before the issue time and is sampled one "
        "event at a time, so sampled events trigger others in turn. The chances and ranges are taken over the futures."
    )
    if not forecast.provenance.adapt:
        sentences.append("The futures are not adapted to this data, and the ranges leave out doubt about the model.")
    elif forecast.description.law:
        sentences.append(
            "The model is first adapted to the earthquakes so far, and each future draws its own parameters, so the "
            "ranges include doubt about them."
        )
    else:
        sentences.append("Each future draws its own overall rate, so the ranges include doubt about it.")
    if forecast.description.law:
        sentences.append("Magnitudes follow the Gutenberg–Richter law.")
    return " ".join(sentences)


def origin(forecast: "Forecast") -> pd.DataFrame:
    """The provenance, for reading."""
    made = forecast.provenance
    adapted = "adapted" if made.adapt else "not adapted"
    rows = {
        "Data": made.catalog,
        "Data SHA-256": made.catalog_sha256,
        "Filters": filters_in_words(forecast) or "None",
        **({"Sequence": forecast.setting.sequence} if "sequence" in forecast.description.source.columns else {}),
        "Model": f"{title(made.model)}, trained on {made.trained_on}",
        "Model SHA-256": made.model_sha256,
        "Sampling": f"{made.futures:,} futures by {made.method}, seed {made.seed}, {adapted}",
        "Event cap": f"{made.max_events:,} a future, reached by {forecast.capped_futures:,}",
        "Version": f"nextpp {made.version}",
    }
    return pd.DataFrame(list(rows.items()), columns=["Item", "Value"])
