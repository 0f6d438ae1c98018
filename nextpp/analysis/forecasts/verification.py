"""Scores and tests of sampled futures against what happened."""

import numpy as np

from nextpp.events.filters import MAGNITUDE_TOLERANCE
from nextpp.events.times import Floats, Ints

BIN_WIDTH = 0.1


def crps(samples: Floats, observed: float) -> float:
    """E|X − y| − E|X − X′| / 2, over the samples."""
    ranks = 2 * np.arange(len(samples)) + 1 - len(samples)
    return float(np.abs(samples - observed).mean() - ranks @ np.sort(samples) / len(samples) ** 2)


def number_test(counts: Ints, observed: int) -> tuple[float, float]:
    """CSEP's δ1 and δ2: the shares of futures with at least, and with at most, the observed count."""
    return float(np.mean(counts >= observed)), float(np.mean(counts <= observed))


def magnitude_bins(magnitudes: Floats, lowest: float) -> Ints:
    return np.floor((magnitudes - lowest + MAGNITUDE_TOLERANCE) / BIN_WIDTH).astype(np.int64)


def magnitude_test(histograms: np.ndarray, observed: Ints) -> float:
    """CSEP's test of catalog forecasts: the share of futures whose magnitudes stray as far as the observed ones.

    Each histogram is scaled to the observed count, and compared with that of all futures together by the squared
    differences of log10(count + 1). Futures without events are left out. NaN if there is nothing to compare.
    """
    histograms = histograms[histograms.any(1)]
    if not (observed.any() and len(histograms)):
        return np.nan

    def scaled(counts: np.ndarray) -> Floats:
        return np.log10(counts * (observed.sum() / counts.sum(-1, keepdims=True)) + 1)

    def distance(counts: np.ndarray) -> Floats:
        return np.square(scaled(counts) - scaled(histograms.sum(0))).sum(-1)

    return float(np.mean(distance(histograms) >= distance(observed) - 1e-12))
