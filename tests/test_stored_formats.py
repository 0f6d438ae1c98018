"""Format version 1 keeps opening, and anything else in its place gets a plain message.

The fixtures were trained on the simulated events beside them. They stand for users' files: never rebuild them.
"""

import json
import pickle
import shutil
import subprocess
import sys
import zipfile
from contextlib import suppress

import numpy as np
import pytest
import safetensors.torch
import torch
from numpy.testing import assert_allclose

import nextpp
from nextpp import NextppError
from nextpp.runs.folder import Run
from nextpp.runs.library import import_model
from nextpp.training.model_file import read_tensors
from tests.damage import FIXTURES, mutations
from tests.needs import ROOT
from tests.test_cli import run as command

EXPECTED = json.loads((FIXTURES / "expected.json").read_text())
DATA = {"run": "quakes.csv", "model": "log.csv"}


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURES, tmp_path / "stored")


def intensity(model, name):
    return model.intensity(nextpp.read(FIXTURES / DATA[name]), EXPECTED[name]["times"]).to_numpy()


@pytest.mark.parametrize(("name", "path"), [("model", "model.safetensors"), ("run", "run")])
def test_a_stored_model_gives_the_intensity_that_it_gave(name, path):
    assert_allclose(intensity(nextpp.load(FIXTURES / path), name), EXPECTED[name]["intensity"], rtol=1e-4)


def test_a_stored_run_opens_whole_and_resumes_as_an_unbroken_one(stored):
    run, events = Run(stored / "run"), nextpp.read(stored / "quakes.csv")
    model = nextpp.load(run.path)
    assert (run.status.state, run.resumable, run.record, model.epochs) == ("stopped", True, model.record, [0, 1, 2, 3])
    assert len({model.attention(events, epoch=epoch).self_attention.tobytes() for epoch in model.epochs}) == 4
    resumed = nextpp.resume(events, run.path, device="cpu")
    assert_allclose(resumed.history["validation_log_likelihood"], EXPECTED["resumed_validation"], atol=1e-3)
    assert resumed.record.epochs[:4] == model.record.epochs


def test_a_stored_study_opens_whole():
    study = nextpp.load_study(FIXTURES / "study")
    assert study.complete and len(study.tau) == 4 and len(study.tables()) == 3
    assert study.results["log_likelihood"].to_dict() == pytest.approx(EXPECTED["study"])


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.write(FIXTURES / "model.safetensors", "model.safetensors")


FOREIGN = {
    "a pickle": lambda path: path.write_bytes(pickle.dumps(Trap(path.with_name("sprung")))),
    "torch.save": lambda path: torch.save(Trap(path.with_name("sprung")), path),
    "other tensors": lambda path: safetensors.torch.save_file({"weight": torch.ones(2)}, path, {"format": "pt"}),
    "a zip": zipped,
    "empty": lambda path: path.touch(),
    "a folder": lambda path: path.mkdir(),
    "a vast header": lambda path: path.write_bytes((2**62).to_bytes(8, "little") + b"{}"),
    "deep JSON": lambda path: path.write_text("[" * 100_000),
    "cut short": lambda path: path.write_bytes(path.with_name("whole").read_bytes()[:-9]),
}
READERS = {
    "model.safetensors": lambda stored: nextpp.load(stored / "model.safetensors"),
    "run/model.safetensors": lambda stored: nextpp.load(stored / "run"),
    "run/run.json": lambda stored: nextpp.load(stored / "run"),
    "run/snapshots/1.safetensors": lambda stored: nextpp.load(stored / "run"),
    "run/history.json": lambda stored: nextpp.resume(nextpp.read(stored / "quakes.csv"), stored / "run"),
    "run/checkpoint.safetensors": lambda stored: nextpp.resume(nextpp.read(stored / "quakes.csv"), stored / "run"),
    "study/study.json": lambda stored: nextpp.load_study(stored / "study"),
    "study/ledger.json": lambda stored: nextpp.load_study(stored / "study"),
}


@pytest.mark.parametrize("name", READERS)
def test_a_foreign_file_in_any_place_gets_a_plain_message_and_runs_no_code(stored, name):
    path = stored / name
    path.rename(path.with_name("whole"))
    for write in FOREIGN.values():
        write(path)
        with pytest.raises(NextppError, match=r"not a NEXTPP model|damaged|holds no model|has no"):
            READERS[name](stored)
        path.rmdir() if path.is_dir() else path.unlink()
    assert not list(stored.rglob("sprung"))


def rewrite(path, change):
    metadata, tensors = read_tensors(path)
    change(metadata, tensors)
    safetensors.torch.save_file(tensors, path, metadata)


@pytest.mark.parametrize(
    "change",
    [
        lambda value: value * torch.nan,
        lambda value: value + torch.inf,
        lambda value: value.double(),
        lambda value: value.flatten()[:1].clone(),
        None,
    ],
    ids=["NaN", "infinite", "another type", "another shape", "missing"],
)
@pytest.mark.parametrize(
    ("name", "tensor"),
    [
        ("run/model.safetensors", "head.rate"),
        ("run/snapshots/1.safetensors", "head.rate"),
        ("run/checkpoint.safetensors", "best/head.rate"),
        ("run/checkpoint.safetensors", "optimizer/0.exp_avg"),
    ],
)
def test_a_damaged_tensor_is_refused_and_nothing_is_overwritten(stored, name, tensor, change):
    def damage(metadata, tensors):
        value = tensors.pop(tensor)
        tensors.update({tensor: change(value)} if change else {})

    rewrite(stored / name, damage)
    before = (stored / "run" / "model.safetensors").read_bytes()
    with pytest.raises(NextppError, match="damaged"):
        READERS[name](stored)
    assert (stored / "run" / "model.safetensors").read_bytes() == before


def test_finite_weights_that_overflow_are_refused_on_upload(stored, home):
    path = stored / "run" / "model.safetensors"
    rewrite(path, lambda metadata, tensors: tensors["head.backbone.log_offspring"].fill_(1e30))
    with pytest.raises(NextppError, match="damaged"):
        import_model(path.read_bytes())
    assert not list((home / "runs").iterdir())


def test_a_run_without_its_checkpoint_keeps_its_model(stored):
    (stored / "run" / "checkpoint.safetensors").unlink()
    result = command("train", stored / "quakes.csv", "--out", stored / "run", "--resume")
    assert result.exit_code == 1 and "checkpoint is missing" in result.stderr
    assert_allclose(intensity(nextpp.load(stored / "run"), "run"), EXPECTED["run"]["intensity"], rtol=1e-4)


@pytest.mark.parametrize("name", ["model.safetensors", "run/run.json", "study/study.json"])
def test_a_newer_format_is_named_as_such_whatever_it_holds(stored, name):
    if name.endswith(".json"):
        (stored / name).write_text('{"format_version": 2, "unheard of": []}')
    else:
        rewrite(stored / name, lambda metadata, tensors: metadata.update(format_version="2", model="?"))
    with pytest.raises(NextppError, match=r"newer format .* Upgrade"):
        READERS[name](stored)


def test_each_change_to_a_header_is_refused_on_loading_or_leaves_a_working_model(stored):
    path, events, opened = stored / "run" / "model.safetensors", nextpp.read(stored / "quakes.csv"), {}
    metadata, tensors = read_tensors(path)
    for field, kind, header in mutations(metadata["model"]):
        path.write_bytes(safetensors.torch.save(tensors, metadata | {"model": header}))
        try:
            model = nextpp.load(path, device="cpu")
        except NextppError:
            continue
        opened.setdefault(kind, []).append(field)
        assert model.description.outline.encode() and model.record.message, (field, kind)
        if not field.startswith(("record", "description.source")):
            assert np.isfinite(model.intensity(events, ["2020-04-15"]).to_numpy()).all(), (field, kind)
    assert not {"wrong type", "NaN", "vast", "unknown field"} & opened.keys()
    assert not [field for field in opened["huge"] + opened["negative"] if field.startswith(("settings", "grid"))]
    assert not {"description.mean_gap", "settings.window", "settings.solver"} & set(opened["missing"])


@pytest.mark.parametrize("name", ["run.json", "history.json", "status.json"])
def test_each_change_to_a_run_is_refused_on_reading_or_leaves_it_listed(stored, name):
    path, refused = stored / "run" / name, set()
    for field, kind, text in mutations(path.read_text()):
        if field.startswith("description.source"):
            continue  # the header's test covers these
        path.write_text(text)
        run = Run(path.parent)
        try:
            plan, record = run.plan, run.record
        except NextppError:
            refused.add(kind)
            continue
        assert f"{run.title} {run.status.message} {plan.description.outline}".encode(), (field, kind)
        assert record.message and run.resumable, (field, kind)
    assert not refused if name == "status.json" else refused > {"missing", "wrong type", "NaN", "negative"}


@pytest.mark.parametrize("name", ["study.json", "ledger.json"])
def test_each_change_to_a_study_is_refused_on_loading_or_leaves_its_tables(stored, name):
    path, shown = stored / "study" / name, 0
    for field, kind, text in mutations(path.read_text()):
        if field.startswith("description") or ".settings." in field or kind in ("zero", "minus one", "vast"):
            continue  # the header's test covers these
        path.write_text(text)
        study = None
        with suppress(NextppError):
            study = nextpp.load_study(path.parent)
        if study:
            assert kind not in ("wrong type", "NaN") and len(study.table()) <= 3 and study.outline, (field, kind)
            shown += 1
    assert shown


_CAPPED = """
import json, resource, sys
import safetensors.torch, torch, nextpp
from nextpp.training.model_file import read_tensors
from pathlib import Path

source, path = map(Path, sys.argv[1:])
metadata, tensors = read_tensors(source)
nextpp.load(source, device="cpu")
with torch.device("meta"):  # its code is loaded on first use
    torch.nn.Embedding(2, 2)
used = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (used + 2**27,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
names = [str(number) for number in range(200_000)]
marks = {"marks": names, "pooled": [], "held_out": []}
claims = [("settings", {name: 10**9}) for name, value in json.loads(metadata["model"])["settings"].items()]
claims.remove(("settings", {"seed": 10**9}))
claims += [
    ("settings", {"width": 1024, "cross_width": 1024, "latent": 2, "layers": 12, "heads": 32, "window": 256}),
    ("description", {"law": None, "vocabulary": marks, "mark_counts": [1] * len(names)}),
    *(("grid", {name: list(range(len(names)))}) for name in ("knots", "tail_knots", "memory_scales")),
]
for part, claim in claims:
    header = json.loads(metadata["model"])
    header[part] |= claim
    safetensors.torch.save_file(tensors, path, metadata | {"model": json.dumps(header)})
    try:
        nextpp.load(path, device="cpu")
        print("opened", *claim)
    except nextpp.NextppError as error:
        if "alloc" in str(error.__cause__):
            print("allocated", *claim)
print(len(claims), "tried")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_a_header_that_claims_a_huge_model_is_refused_within_a_cap_on_memory_and_time(tmp_path):
    arguments = [sys.executable, "-c", _CAPPED, FIXTURES / "run" / "model.safetensors", tmp_path / "huge"]
    count, word = subprocess.check_output(arguments, cwd=ROOT, text=True).split()
    assert (int(count) > 30, word) == (True, "tried")
