"""A chart's data, as its Data button gives it."""

import io

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import nextpp
from nextpp import figures
from nextpp.figures import theme
from tests import samples


def downloaded(figure):
    return pd.read_csv(io.BytesIO(figures.table_bytes(figure)))


def test_each_point_comes_with_its_series_and_its_axes():
    frame = samples.quakes(60)
    rows = downloaded(figures.timeline(nextpp.read(frame)))
    events = rows[rows["series"] == "Events"]
    assert pd.to_datetime(events["x"]).tolist() == frame["time"].tolist()
    assert events["y"].tolist() == frame["mag"].tolist()
    assert set(rows["x_axis"]) == {"Time (UTC)"} and set(rows["y_axis"]) == {"Magnitude", "Events so far"}


def test_a_users_text_comes_back_as_it_was_but_never_as_a_formula():
    marks = ["=1+1", "a <b> & c"]
    bars = go.Bar(x=[theme.literal(mark) for mark in marks], y=[-2, 3], name="@sum", error_y={"array": [1, 0.5]})
    rows = downloaded(go.Figure(bars))
    assert rows[["series", "x", "y", "low", "high"]].to_numpy().tolist() == [
        ["'@sum", "'=1+1", -2, -3, -1],
        ["'@sum", "a <b> & c", 3, 2.5, 3.5],
    ]


def test_an_animated_heatmap_gives_each_frames_filled_cells_once():
    cells = np.array([[1, np.nan], [0.25, 0.75]])
    frames = [go.Frame(data=[go.Heatmap(z=cells * scale)], name=str(scale)) for scale in (1, 2)]
    rows = downloaded(go.Figure([go.Heatmap(z=cells, x=[5, 6], y=[7, 8], name="map")], frames=frames))
    assert len(rows) == 6 and set(rows["series"]) == {"map"}
    assert rows[rows["frame"] == 2][["x", "y", "value"]].to_numpy().tolist() == [[5, 7, 2], [5, 8, 0.5], [6, 8, 1.5]]


def test_an_empty_chart_gives_a_header():
    assert downloaded(go.Figure()).columns.tolist() == ["series", "x_axis", "x", "y_axis", "y"]


def test_charts_that_draw_names_as_rows_give_the_names(log_model):
    events = nextpp.read(samples.log())
    evaluation, forecast = log_model.evaluate(events), log_model.forecast(events, futures=20, days=5)
    counts = downloaded(figures.confusion(evaluation)).groupby("true")["events"].sum()
    assert counts.to_dict() == evaluation.by_event["mark"].value_counts().to_dict()
    gains = downloaded(figures.gains(evaluation)).query("part == 'total'").set_index("baseline")["gain"]
    assert gains["Poisson"] == pytest.approx(evaluation.log_likelihood - evaluation.baselines["poisson"].log_likelihood)
    chances = downloaded(figures.next_mark(forecast)).set_index("mark")["NEXTPP"]
    assert chances.to_dict() == pytest.approx(forecast.next_event.marks.to_dict())
    drawn = downloaded(figures.futures(forecast))
    assert (drawn["future"] == 1).sum() == (forecast.events["future"] == 0).sum()
    assert set(drawn["mark"]) == {"alarm", "reset"}
    fan, week = downloaded(figures.fan(forecast)).query("model == 'NEXTPP'"), forecast.windows[0].count
    assert fan[["2.5%", "median", "97.5%"]].iloc[-1].tolist() == [week.low, week.median, week.high]


def test_a_backtests_chart_gives_counts_and_not_their_heights(log_model):
    result = log_model.backtest(nextpp.read(samples.log()), dates=3, futures=20)
    columns = ["median", "observed"]
    assert downloaded(figures.backtest(result))[columns].equals(result.by_forecast[columns])
