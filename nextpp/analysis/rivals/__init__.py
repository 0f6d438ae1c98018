"""Neural rivals from the optional `easy-tpp` package, trained on our events and scored by our definition."""

from nextpp.analysis.rivals.record import RIVALS, RivalEpoch, RivalResult, RivalSettings
from nextpp.analysis.rivals.training import RivalTrainer, train_rival
from nextpp.analysis.rivals.tuned import TUNED

__all__ = ["RIVALS", "TUNED", "RivalEpoch", "RivalResult", "RivalSettings", "RivalTrainer", "train_rival"]
