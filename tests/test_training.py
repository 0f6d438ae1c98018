import json
import time
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import nextpp
from nextpp import NextppError
from nextpp.model.devices import threads
from nextpp.training.loop import Trainer
from nextpp.training.model_file import read_tensors
from nextpp.training.optimizer import orthogonalised
from tests import samples


def test_every_epoch_is_recorded_from_the_untrained_one_on(quakes, quake_model):
    history = quake_model.history
    assert history.index.tolist() == quake_model.epochs == [0, 1, 2, 3]
    weighted = history["likelihood_loss"] + 1e-4 * (history["kl_loss"] + history["continuity_loss"])
    assert history["loss"].tolist() == pytest.approx(weighted.tolist(), abs=1e-5)
    assert history["loss"].iloc[-1] < history["loss"].iloc[1]

    untrained, trained = (quake_model.attention(quakes, epoch=epoch).cross_attention for epoch in (0, 3))
    assert np.nanmax(np.abs(untrained - trained)) > 1e-3


def test_the_recorded_tau_is_the_mean_over_validation_events(quakes, quake_model):
    rows = quake_model.description.encode(quakes).scored(1) - 1
    tau = quake_model.latents(quakes).filter(like="tau_").iloc[rows].mean()
    assert tau.tolist() == pytest.approx(quake_model.record.best.tau, rel=1e-4)


def test_training_stops_early_and_keeps_the_best_weights():
    events = nextpp.read(samples.log(100))
    model = nextpp.fit(events, epochs=300, patience=3, one_cycle=False)
    scores = model.history["validation_log_likelihood"]
    assert model.record.ending == "early"
    assert scores.index[-1] == scores.idxmax() + 3
    assert model.evaluate(events, split="validation").log_likelihood == pytest.approx(scores.max(), abs=1e-6)


def test_progress_counts_up_while_the_time_left_runs_down(quakes):
    seen = []
    nextpp.fit(quakes, epochs=2, progress=lambda progress: seen.append((progress, time.monotonic())))
    assert (np.diff([progress.fraction for progress, _ in seen]) > 0).all()
    assert seen[len(seen) // 2][0].seconds_left > 0
    assert (seen[-1][0].fraction, str(seen[-1][0])) == (1, "Epoch 2 of 2, about 0 s left")


def test_training_leaves_the_callers_random_state_alone(quakes):
    before = torch.get_rng_state()
    nextpp.fit(quakes, epochs=1, adjoint=True)
    assert torch.equal(before, torch.get_rng_state())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"epoch": 3}, "Unknown setting 'epoch'"),
        ({"epochs": 0}, "epochs must be from 1"),
        ({"width": "wide"}, "width is wrong"),
        ({"solver": "magic"}, "solver is wrong"),
        ({"preset": "big"}, "Unknown preset"),
        ({"device": "tpu"}, "Unknown device"),
    ],
)
def test_a_wrong_setting_is_refused_by_name(quakes, settings, message):
    with pytest.raises(NextppError, match=message):
        nextpp.fit(quakes, **settings)


@pytest.mark.parametrize("preset", ["default", "paper"])
def test_a_saved_model_loads_whole(tmp_path, preset):
    events = nextpp.read(samples.quakes(150), region="-119,-117.2,35,37", mc=2.5)
    model = nextpp.fit(events, preset=preset, epochs=1, window=4)
    model.save(tmp_path / "model.safetensors")
    loaded = nextpp.load(tmp_path / "model.safetensors")
    assert (loaded.settings, loaded.description, loaded.record) == (model.settings, model.description, model.record)
    # The file is read afresh without the filters, which the model remembers.
    assert_frame_equal(loaded.evaluate(nextpp.read(samples.quakes(150))).by_event, model.evaluate(events).by_event)


def widen(metadata, weights):
    header = json.loads(metadata["model"])
    header["settings"]["width"] = 1024
    metadata["model"] = json.dumps(header)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda metadata, weights: metadata.pop("format"), "not a NEXTPP model"),
        (lambda metadata, weights: metadata.update(format_version="2"), "newer format"),
        (lambda metadata, weights: metadata.update(model="{}"), "damaged"),
        (lambda metadata, weights: weights["head.rate"].fill_(torch.nan), "damaged"),
        (widen, "damaged"),
    ],
)
def test_a_foreign_or_damaged_model_file_gets_a_plain_message(quake_model, tmp_path, damage, message):
    path = tmp_path / "model.safetensors"
    quake_model.save(path)
    metadata, weights = read_tensors(path)
    damage(metadata, weights)
    safetensors.torch.save_file(weights, path, metadata)
    with pytest.raises(NextppError, match=message):
        nextpp.load(path)


def test_a_truncated_model_file_gets_a_plain_message(quake_model, tmp_path):
    path = tmp_path / "model.safetensors"
    quake_model.save(path)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(NextppError, match="cut short"):
        nextpp.load(path)


def test_a_failed_save_leaves_the_old_file(quake_model, log_model, tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError("No space left on device")

    path = tmp_path / "model.safetensors"
    quake_model.save(path)
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        log_model.save(path)
    assert nextpp.load(path).description == quake_model.description
    assert list(tmp_path.iterdir()) == [path]


def test_orthogonalising_keeps_the_singular_vectors_and_evens_out_the_values():
    matrices = torch.randn(3, 6, 10, generator=torch.Generator().manual_seed(0)) * torch.logspace(0, -1, 6)[:, None]
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    values = left.mT @ orthogonalised(matrices) @ right.mT
    assert_allclose(values.diagonal(dim1=1, dim2=2), 0.95, atol=0.3)
    assert_allclose(values.triu(1) + values.tril(-1), 0, atol=1e-3)


def test_the_kept_weights_are_a_running_average_of_the_steps(quakes, quake_model):
    description, steps = quake_model.description, []
    settings = replace(quake_model.settings, epochs=1, averaging=0.5)
    trainer = Trainer(description.encode(quakes), description, settings, torch.device("cpu"))
    list(trainer.train(lambda _: steps.append(trainer.network.evolution.decoder.weight.detach().clone())))
    # A newest share of 2 / n weighs step k in proportion to k − 1.
    expected = np.average(np.stack(steps), 0, weights=np.arange(len(steps)))
    assert_allclose(trainer.snapshots[1]["evolution.decoder.weight"], expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_on_a_short_catalog_the_network_stays_close_to_its_backbone(seed):
    events = nextpp.read(samples.quakes(200))
    model = nextpp.fit(events, seed=seed, epochs=8)
    scores = model.history["validation_log_likelihood"]
    assert scores.iloc[-1] > scores[0] - 0.02


@pytest.mark.parametrize(("preset", "expected"), [("default", 1), ("paper", 2)])
def test_only_a_large_model_takes_several_threads_and_the_callers_choice_is_restored(quakes, preset, expected):
    seen = set()
    with threads(2):
        options = {"progress": lambda _: seen.add(torch.get_num_threads())}
        model = nextpp.fit(quakes.filter(end="2020-06-01"), preset=preset, epochs=1, **options)
        model.forecast(quakes, next_events=1, futures=2, adapt=False, compare=False, **options)
        assert (seen, torch.get_num_threads()) == ({expected}, 2)
