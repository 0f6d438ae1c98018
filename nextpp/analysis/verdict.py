"""One sentence on whether a model beats its baselines."""

from nextpp.analysis.gains import Gain, Interval
from nextpp.analysis.names import title

VERBS = {"better": "beats", "unclear": "cannot be told apart from", "worse": "does not beat"}


def strongest(gains: dict[str, Gain]) -> str:
    """The baseline with the highest log-likelihood."""
    return min(gains, key=lambda name: gains[name].total.value)


def verdict(model: str, gains: dict[str, Gain]) -> str:
    """About the strongest baseline; and about ETAS wherever it applies, also on timing, which is all it learns."""
    rival = strongest(gains)
    total = gains[rival].total
    rank = "the strongest baseline" if len(gains) > 1 else "the only other model"
    sentence = f"{title(model)} {VERBS[total.outcome]} {title(rival)}, {rank}, on these events: {_evidence(total)}"
    if etas := gains.get("etas"):
        if rival != "etas":
            sentence += f"; overall it {VERBS[etas.total.outcome]} ETAS"
        too = " too" * (etas.time.outcome == etas.total.outcome == "better")
        sentence += f"; on timing alone it {VERBS[etas.time.outcome]} ETAS{too}"
    return sentence + "."


def _evidence(gain: Interval) -> str:
    doubt = f"95% interval {gain.ends}" if gain.ends else "too few events for an interval"
    return f"its gain is {gain.format(gain.value)} nats per event ({doubt})"
