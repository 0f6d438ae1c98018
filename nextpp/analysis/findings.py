"""What a model shows, in sentences that follow from its own figures. They hold no text from a user's file."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from nextpp.analysis.names import title

if TYPE_CHECKING:
    from nextpp.analysis.attention_checks import Agreement, Concentration, Parentage
    from nextpp.analysis.curves import Curve
    from nextpp.analysis.forecasts.outcome import Count, Forecast
    from nextpp.analysis.latent_paths import LatentPaths
    from nextpp.analysis.what_if import Contrast

_NOTABLE_RATIO = 1.1  # two figures closer than this are called about the same
_NOTABLE_SHARE = 0.05  # likewise, as a difference between shares
_STRONG, _WEAK = 0.6, 0.2  # rank correlations
_FEW = 100  # events in a sample


def _number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else np.format_float_positional(value, 3, fractional=False, trim="-")


def _compare(first: float, second: float, lower: str, same: str, higher: str) -> str:
    return lower if first * _NOTABLE_RATIO < second else higher if first > second * _NOTABLE_RATIO else same


def counts(curve: "Curve") -> str:
    """Expected against observed, as far as the data goes."""
    if not (known := int(curve.observed.count())):
        return "This view lies past the end of the data, so nothing has been observed in it."
    seen, expected = int(curve.observed.iloc[known - 1]), curve.expected.iloc[known - 1]
    names = ["the backbone alone" if name == "backbone" else title(name) for name in expected.index]
    others = "".join(f"; {name}, {_number(value)}" for name, value in zip(names[1:], expected.iloc[1:], strict=True))
    came = f"{seen:,} event{'s' * (seen != 1)} came after the start of this view."
    return f"{came} {names[0]} expected {_number(expected.iloc[0])}{others}."


def edit(contrast: "Contrast") -> str:
    before, after = contrast.rates.iloc[-len(contrast.expected)]
    was, now = contrast.expected.iloc[-1]
    counts = (
        "about as many events" if _number(now) == _number(was) else f"{_number(now)} events instead of {_number(was)}"
    )
    return (
        f"Just after the change, the rate is {_number(after)} events per {contrast.time_unit.removesuffix('s')} "
        f"instead of {_number(before)}. Over the rest of the view, the model expects {counts}."
    )


def edit_futures(before: "Forecast", after: "Forecast") -> str:
    def told(count: "Count") -> str:
        median, low, high = (
            f"{'at least ' * (name in count.lower_bounds)}{getattr(count, name):,}"
            for name in ("median", "low", "high")
        )
        return f"{median} (95% range {low} to {high})"

    was, now = (told(each.windows[-1].count) for each in (before, after))
    return f"The median number of events in a future is {was} as it happened, and {now} with the change."


def _sample(measured: "Concentration | Agreement") -> str:
    kind = "held-out events" if measured.held_out else "events of this data"
    return f"{'only ' * (measured.events < _FEW)}{measured.events:,} {kind}"


def _is_sharper(measured: "Concentration") -> bool:
    """Whether cross-attention is notably the more concentrated, and by more than the two biases explain."""
    spreads = measured.by_epoch.loc[measured.kept]
    return all(each.iloc[0] * _NOTABLE_RATIO < each.iloc[-1] for each in (spreads, spreads / measured.bias_alone))


def concentration(measured: "Concentration") -> list[str]:
    """Against the paper's two claims: cross-attention is the more concentrated, and training sharpens it."""
    frame = measured.by_epoch
    cross, own = frame.loc[measured.kept].iloc[[0, -1]]
    cross_bias, own_bias = measured.bias_alone.iloc[[0, -1]]
    verdict = _compare(
        cross,
        own,
        "Cross-attention is the more concentrated, as the paper says."
        if _is_sharper(measured)
        else "Cross-attention is the more concentrated, but only through its stronger built-in bias.",
        "They are about equally concentrated, where the paper finds cross-attention the sharper.",
        "Self-attention is the more concentrated, against the paper's claim.",
    )
    if cross * _NOTABLE_RATIO > measured.uniform:
        verdict += " Cross-attention is close to a plain average."
    bias = f", and their built-in recency bias alone {cross_bias:.1f} and {own_bias:.1f}" * measured.biased
    sentences = [
        f"Over {_sample(measured)}, cross-attention spreads over {cross:.1f} events in effect and self-attention over "
        f"{own:.1f}. Uniform attention would give {measured.uniform:.1f}{bias}. {verdict}"
    ]
    if (first := frame.index[0]) < measured.kept:
        was, own_was = frame.loc[first].iloc[[0, -1]]
        trend = _compare(
            cross,
            was,
            "Training sharpens cross-attention, as the paper says",
            "Training hardly changes how sharp cross-attention is, where the paper's sharpens",
            "Training spreads cross-attention out, where the paper's sharpens",
        )
        sentences.append(
            f"{trend}: {was:.1f} at epoch {first} and {cross:.1f} at epoch {measured.kept}. Self-attention goes from "
            f"{own_was:.1f} to {own:.1f}."
        )
    return sentences


def _guide(correlation: float) -> str:
    return "a good guide" if correlation >= _STRONG else "a rough guide" if correlation >= _WEAK else "no guide"


def agreement(measured: "Agreement") -> list[str]:
    on_rate = measured.correlation["on_rate"]
    cross, own, recency = on_rate
    if on_rate.iloc[:2].isna().any():
        return ["Attention or influence is the same for every event here, so they cannot be compared."]
    better = "better" if cross > recency + _NOTABLE_SHARE else "no better"
    sentences = [
        f"Over {_sample(measured)}, cross-attention is {_guide(cross)} to which events move the rate, and {better} "
        f"than ranking them by recency. Its rank correlation with influence is {cross:.2f}; self-attention's is "
        f"{own:.2f} and recency's {recency:.2f}."
    ]
    if "on_correction" in measured.correlation:
        cross, own, recency = measured.correlation["on_correction"]
        sentences.append(
            "The network does not correct its backbone, so attention has no effect on the rate."
            if np.isnan(cross)
            else f"Attention acts only through the network's correction. Cross-attention is {_guide(cross)} to "
            f"which events move that: {cross:.2f}, beside {own:.2f} for self-attention and {recency:.2f} for recency."
        )
    return sentences


def parents(measured: "Parentage") -> list[str]:
    origins, found = measured.origins, measured.found
    where = (
        f"Of {origins.sum():,} next events, {origins['in_reach']:,} have their true parent within attention's reach, "
        f"{origins['out_of_reach']:,} further back and {origins['unrecorded']:,} outside the data; "
        f"{origins['background']:,} have none."
    )
    if not origins["in_reach"]:
        return [where]
    cross = found["cross_attention"]
    if cross <= found["chance"] + _NOTABLE_SHARE:
        verdict = "Cross-attention does not trace true parents, against the paper's claim."
    elif cross <= found["recency"] + _NOTABLE_SHARE:
        verdict = "Cross-attention finds true parents more often than chance, but no better than the latest event does."
    else:
        verdict = "Cross-attention traces true parents, as the paper says."
    shares = (
        f"The parent is its first choice {cross:.0%} of the time, beside {found['self_attention']:.0%} for "
        f"self-attention, {found['influence']:.0%} for measured influence, {found['recency']:.0%} for the latest event "
        f"and {found['chance']:.0%} by chance."
    )
    return [f"{verdict} {shares}", where]


def tau(history: pd.DataFrame) -> list[str]:
    """Against the paper's claim that τ falls quickly and then settles. `history` is `Model.history`."""
    means = history["tau"]
    first, last = means.iloc[[0, -1]]
    trend = _compare(
        last,
        first,
        "The mean τ falls, as in the paper",
        "The mean τ ends about where it began, where the paper's falls",
        "The mean τ rises, where the paper's falls",
    )
    lowest = f", by way of {means.min():.2f} at epoch {means.idxmin()}" * bool(
        means.min() * _NOTABLE_RATIO < min(first, last)
    )
    kept = history["validation_log_likelihood"].idxmax()
    dimensions = history.filter(regex=r"^tau_\d").loc[kept]
    return [
        f"{trend}: from {first:.2f} at epoch {means.index[0]} to {last:.2f} at epoch {means.index[-1]}{lowest}.",
        f"At the kept epoch, {kept}, τ runs from {dimensions.min():.2f} to {dimensions.max():.2f} by dimension.",
    ]


def tau_across(histories: Mapping[str, pd.DataFrame]) -> str:
    ends = np.array([history["tau"].iloc[-1] for history in histories.values()])
    verdict = "agree closely" if ends.max() <= _NOTABLE_RATIO * ends.min() else "differ"
    return f"The {len(ends)} runs {verdict}: their mean τ ends between {ends.min():.2f} and {ends.max():.2f}."


def claims(spread: "Concentration", agreed: "Agreement", history: pd.DataFrame) -> dict[str, bool | None]:
    """Whether each of the paper's claims holds, by the margins of the sentences above. None where data cannot say."""
    cross, on_rate = spread.by_epoch["cross_attention"], agreed.correlation["on_rate"]

    def leads(scores: pd.Series) -> bool:
        return bool(scores["cross_attention"] > scores.filter(["recency", "chance"]).max() + _NOTABLE_SHARE)

    return {
        "Cross-attention is the sharper, beyond its bias": _is_sharper(spread),
        "Training sharpens it": bool(cross[spread.kept] * _NOTABLE_RATIO < cross.iloc[0]) if len(cross) > 1 else None,
        "It follows influence better than recency does": leads(on_rate),
        "It finds true parents better than recency does": leads(agreed.parents.found) if agreed.parents else None,
        "τ falls in training": bool(history["tau"].iloc[-1] * _NOTABLE_RATIO < history["tau"].iloc[0]),
    }


def most_telling(latents: pd.DataFrame) -> int:
    """The dimension, from 1, whose γ varies most between these events against its τ."""
    means, spreads = (latents.filter(regex=f"^{name}_").to_numpy() for name in ("gamma", "tau"))
    return 1 + int((means.var(0) / np.square(spreads).mean(0)).argmax())


def paths(drawn: "LatentPaths") -> str:
    if len(drawn.events) < 2:
        return "A path needs a second event to end at."
    drift, jump, step = (float(np.median(each)) for each in (drawn.drifts, drawn.jumps, drawn.steps))
    verdict = _compare(
        jump,
        step,
        "The ODE carries the state towards where the next event puts it",
        "The ODE brings the state no nearer to where the next event puts it",
        "The ODE carries the state away from where the next event puts it",
    )
    return (
        f"The plane holds {drawn.explained.sum():.0%} of the state's variance. At the median, the ODE moves the state "
        f"by {drift:.2f} between events, and an event then moves it by {jump:.2f}. {verdict}: without it, that "
        f"jump would be {step:.2f}."
    )
