"""What the model's methods return."""

import numpy as np
import pandas as pd
import pytest
import torch
from numpy.testing import assert_allclose

import nextpp
from nextpp import NextppError, figures
from nextpp.model.process import History
from tests import samples


def test_intensity_has_a_row_a_time_in_the_order_given_and_a_column_a_mark(quakes, quake_model):
    times = ["2020-09-01T09:00:00+09:00", "2020-03-01", "2020-09-01", "1999-01-01"]
    rates = quake_model.intensity(quakes, times)
    assert tuple(rates.columns) == quake_model.description.marks
    assert rates.index[1] == pd.Timestamp("2020-03-01", tz="UTC")
    assert_allclose(rates.iloc[0], rates.iloc[2], rtol=1e-6)
    assert rates.iloc[3].sum() == pytest.approx(1 / quake_model.description.mean_gap)


def test_attention_rows_are_weights_over_earlier_events_within_the_window(model, quakes):
    maps = model.attention(quakes, start="2000", count=20)
    assert maps.cross_attention.shape == (model.settings.cross_heads, 20, 20)
    assert maps.self_attention.shape == (2, 2, 20, 20)
    lags = np.subtract.outer(np.arange(20), np.arange(20))
    for weights in (maps.cross_attention, maps.self_attention):
        assert (np.isnan(weights) == ((lags < 0) | (lags >= 8))).all()
        assert_allclose(np.nansum(weights, -1), 1, atol=1e-5)
    later = model.attention(quakes, start=quakes.table["time"][10], count=10)
    assert_allclose(later.cross_attention, maps.cross_attention[:, 10:, 10:], atol=1e-5)


def test_cross_attention_moves_with_the_query_time_and_self_attention_does_not(model, quakes):
    soon, late = (model.attention(quakes, elapsed=elapsed) for elapsed in (0, 5))
    assert np.nanmax(np.abs(soon.cross_attention - late.cross_attention)) > 1e-3
    assert_allclose(soon.self_attention, late.self_attention)


def test_the_poisson_baseline_has_its_closed_form(log_model):
    frame = samples.log()
    scores = log_model.evaluate(nextpp.read(frame))
    training, test = frame.iloc[: int(0.7 * len(frame))], frame.iloc[-scores.events - 1 :]
    rate, shares = 1 / training["time"].diff().mean(), training["mark"].value_counts(normalize=True)
    poisson = scores.baselines["poisson"]
    assert poisson.time_log_likelihood == pytest.approx(np.log(rate) - rate * test["time"].diff().mean())
    assert poisson.mark_log_likelihood == pytest.approx(np.log(shares[test["mark"][1:]]).mean(), abs=1e-3)


def test_far_beyond_the_longest_training_sequence_the_backbone_alone_decides():
    frame = samples.log().head(300)
    model = nextpp.fit(nextpp.read(frame.assign(case=np.arange(300) // 10), sequence_column="case"), epochs=1)
    model.network.head.rate.normal_(generator=torch.Generator().manual_seed(0))
    description = model.description
    history = History(model.network, description.encode(description.conform(nextpp.read(frame))))
    log_rates = history.outlook(torch.arange(300)).curves.log_rates
    corrections = (log_rates - model.network.excitation.log_rates(history.inputs.sums)).abs().amax(1)
    assert corrections[:10].min() > 1
    assert corrections[100:].max() < 1e-3


def test_beyond_the_longest_training_gap_the_backbone_alone_decides(quakes, quake_model):
    network = quake_model.network
    history = History(network, quake_model.description.encode(quakes))
    tail = slice(len(network.grid.knots), None)
    log_rates = history.outlook(torch.arange(10)).curves.log_rates
    assert_allclose(log_rates[:, tail], network.head.backbone.log_rates(history.inputs.sums[:10])[:, tail], atol=1e-6)
    assert network.grid.tail_knots


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda model, events: model.forecast(events, futures=100_001), "limit of 100,000 futures"),
        (lambda model, events: model.forecast(events, days=[1, -1]), "above zero"),
        (lambda model, events: model.forecast(events, at="1999"), "after the first event"),
        (lambda model, events: model.forecast(events, at="06/07/2020"), "year first"),
        (lambda model, events: model.attention(nextpp.read(samples.quakes(900)), count=600), "limit of 512 events"),
        (lambda model, events: model.attention(events, epoch=99), "no snapshot of epoch 99"),
        (lambda model, events: model.evaluate(events.table), "Read the data first"),
        (lambda model, events: model.latents(events, sequence="x"), "no sequence 'x'"),
        (lambda model, events: model.evaluate(events.where(np.arange(len(events)) < 50)), "--split all"),
    ],
)
def test_a_wrong_request_is_refused(quakes, quake_model, call, message):
    with pytest.raises(NextppError, match=message):
        call(quake_model, quakes)


def test_results_that_could_mislead_say_so(log_model):
    other = log_model.evaluate(nextpp.read(samples.log(seed=1)))
    assert f"only {other.events} of its" in other.notices[0]

    events = nextpp.read(samples.cases(12))
    model = nextpp.fit(events, epochs=1)
    parts = events.table.assign(part=model.description.split.parts(events)).groupby("part")["sequence"].first()
    notices = [model.forecast(events, sequence=name, at=12, futures=5).notices for name in parts]
    assert ["not a test of its skill" in " ".join(each) for each in notices] == [True, True, False]


def test_marks_stay_text_in_every_figure():
    events = nextpp.read(samples.log(200, names=('<a href="x">link</a>', "b")))
    model = nextpp.fit(events, epochs=1)
    for figure in (
        figures.timeline(events),
        figures.intensity(model.curve(events), by_mark=True),
        figures.attention(model.attention(events)),
        figures.latents(model.latents(events)),
        figures.futures(model.forecast(events, futures=5)),
    ):
        assert "&lt;a href" in str(figure.to_dict())
        assert "<a href" not in str(figure.to_dict())
