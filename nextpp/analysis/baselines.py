"""Simple models to compare with. Each scores the same events, at the same times, as the network."""

import numpy as np
import pandas as pd

from nextpp.events.description import Description
from nextpp.events.sequences import Sequences
from nextpp.events.times import Ints


def poisson_scores(description: Description, sequences: Sequences, rows: Ints) -> pd.DataFrame:
    """A constant rate and constant mark shares, both those of the training events."""
    rescaled = sequences.gaps[rows] / description.mean_gap
    shares = description.observed_shares
    return pd.DataFrame(
        {
            "time_log_likelihood": -np.log(description.mean_gap) - rescaled,
            "mark_log_likelihood": np.log(shares)[sequences.marks[rows]],
            "rescaled_gap": rescaled,
            "expected_gap": description.mean_gap,
            "predicted_mark": shares.argmax(),
        }
    )
