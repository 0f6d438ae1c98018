from dataclasses import replace

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose

import nextpp
from nextpp import NextppError
from nextpp.model.devices import choose_device
from nextpp.model.settings import PRESETS
from nextpp.training.schedule import device_for

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")


def test_auto_takes_cuda_when_it_is_there(monkeypatch):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    assert [choose_device(name).type for name in ("auto", "cuda", "cpu")] == ["cuda", "cuda", "cpu"]
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert choose_device("auto").type == "cpu"
    with pytest.raises(NextppError, match="--device cpu"):
        choose_device("cuda")


@pytest.mark.parametrize(
    ("preset", "events", "kind"), [("default", 90_000, "cpu"), ("default", 1_000_000, "cuda"), ("paper", 5_000, "cuda")]
)
def test_auto_keeps_small_work_on_the_cpu(monkeypatch, log_model, preset, events, kind):
    monkeypatch.setattr("os.environ", {})
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    description = replace(log_model.description, scored_events=(events, 100, 100))
    assert device_for("auto", PRESETS[preset], description).type == kind
    assert device_for("cuda", PRESETS[preset], description).type == "cuda"


@needs_gpu
@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_model_trained_on_a_gpu_gives_the_same_answers_on_a_cpu(quakes, tmp_path, preset):
    on_gpu = nextpp.fit(quakes, preset=preset, epochs=2, device="cuda", out=tmp_path / "run")
    on_cpu = nextpp.load(tmp_path / "run" / "model.safetensors", device="cpu")
    assert (on_gpu.network.device.type, on_cpu.network.device.type) == ("cuda", "cpu")
    for answer in (
        lambda model: model.evaluate(quakes).log_likelihood,
        lambda model: model.curve(quakes).rates,
        lambda model: model.attention(quakes).cross_attention,
        lambda model: model.latents(quakes)["tau_1"],
    ):
        assert_allclose(answer(on_gpu), answer(on_cpu), rtol=2e-3, atol=1e-4)


@needs_gpu
def test_a_seed_repeats_on_a_gpu(quakes):
    first, second = (nextpp.fit(quakes, epochs=2, device="cuda") for _ in range(2))
    assert first.history["loss"].tolist() == second.history["loss"].tolist()
    assert first.forecast(quakes, futures=50).events.equals(second.forecast(quakes, futures=50).events)


@needs_gpu
@pytest.mark.parametrize("method", ["inversion", "thinning"])
def test_futures_sampled_on_a_gpu_follow_the_same_law(quakes, quake_model, tmp_path, method):
    quake_model.save(tmp_path / "model.safetensors")
    models = (quake_model, nextpp.load(tmp_path / "model.safetensors", device="cuda"))
    counts = [model.forecast(quakes, days=20, method=method, max_events=200).windows[0].count for model in models]
    assert np.ptp([count.median for count in counts]) <= 2
