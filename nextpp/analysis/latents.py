"""Each event's latent distribution (Eq. 4)."""

import pandas as pd
import torch

from nextpp.analysis.window import Window
from nextpp.model.network import LatentOutlook, Network


def latents(window: Window[Network]) -> pd.DataFrame:
    """The window's events, with the mean `gamma_k` and the standard deviation `tau_k` of each latent dimension."""
    network = window.history.process
    encoded = []
    for _, outlook in window.history.outlooks(window.rows):
        assert isinstance(outlook, LatentOutlook)
        encoded.append(torch.cat([outlook.gamma, outlook.tau], 1))
    names = [f"{name}_{index + 1}" for name in ("gamma", "tau") for index in range(network.settings.latent)]
    return window.frame().join(pd.DataFrame(torch.cat(encoded).cpu().numpy(), columns=names))
