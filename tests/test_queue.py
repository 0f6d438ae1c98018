"""One training at a time: the others wait in order, in sight, and can be cancelled."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from nextpp import NextppError
from nextpp.events.description import describe
from nextpp.model.settings import choose_settings
from nextpp.runs import library, pairing
from nextpp.runs.folder import Plan, Run
from nextpp.runs.worker import launch
from nextpp.runs.workplace import Workplace, queue_in
from tests import samples
from tests.dashboard import wait_until
from tests.test_pages import linked, store, widget
from tests.turns import Turn


def turns(folder):
    return "".join((folder / "turns.txt").read_text().split()) if (folder / "turns.txt").exists() else ""


def test_workers_take_turns_in_order_whichever_die_or_are_cancelled(tmp_path):
    places, workers = {name: Turn(tmp_path / name) for name in "ecadb"}, {}
    try:
        for name, place in places.items():
            workers[name] = launch(place)
        wait_until(lambda: turns(tmp_path))
        assert [place.ahead for place in places.values()] == [0, 1, 2, 3, 4]
        with pytest.raises(NextppError, match="already at work"):
            launch(places["b"])

        places["c"].request_stop()
        workers["d"].kill()
        wait_until(lambda: not (places["c"].active or places["d"].active))
        workers["d"] = launch(places["d"])
        assert ([path.name for path in queue_in(tmp_path)], turns(tmp_path)) == (list("eabd"), "e")

        workers["e"].kill()
        wait_until(lambda: len(turns(tmp_path)) > 1)
        for name in "abd":
            wait_until(lambda name=name: name in turns(tmp_path))
            assert turns(tmp_path).endswith(name)
            places[name].request_stop()
        wait_until(lambda: not queue_in(tmp_path))
        assert turns(tmp_path) == "eabd"
        assert not any(place.error or place.log_path.read_text() for place in places.values())
    finally:
        for worker in workers.values():
            worker.kill()


def test_tabs_that_ask_at_once_do_not_take_each_other_for_a_worker(tmp_path):
    with Workplace(tmp_path).claimed():
        assert Workplace(tmp_path).active
    with ThreadPoolExecutor(4) as tabs:
        assert not any(tabs.map(lambda _: Workplace(tmp_path).active, range(60)))


def test_a_full_queue_refuses_more(tmp_path, monkeypatch):
    monkeypatch.setattr("nextpp.runs.workplace.LONGEST_QUEUE", 1)
    with Turn(tmp_path / "a").queued(), pytest.raises(NextppError, match="limit of 1"), Turn(tmp_path / "b").queued():
        pass


def test_two_tabs_see_one_queue_and_either_can_cancel(home):
    data = store(samples.log(100))
    first = Run.create(home / "runs" / "first", Plan(choose_settings(seed=9), describe(data.read())))
    library.rename(first, "![a](b) <i>c</i>")
    with first.queued():
        try:
            tabs = [linked("train", data=data.id) for _ in range(2)]
            for seed, tab in enumerate(tabs):
                widget(tab.number_input, "Seed").set_value(seed)
                widget(tab.button, "Train").click().run()
            widget(tabs[1].button, "Train").click().run()  # a double click
            _, second, third = library.queue()
            assert [run.plan.settings.seed for run in (second, third)] == [0, 1]
            assert tabs[1].get("progress")[0].proto.text == "Waiting for 2 other trainings."
            listed = [each.value for each in tabs[1].main.text]
            assert listed[0] == "1. ![a](b) <i>c</i> · seed 9" and listed[2].endswith("(shown below)")

            widget(tabs[1].button, "Cancel").click().run()
            wait_until(lambda: not second.active)
            assert third.status.message == "Waiting for 1 other training."
            assert "Cancelled before it began" in tabs[0].run().warning[0].value
            widget(tabs[0].button, "Resume").click().run()
            assert [run.path for run in library.queue()] == [first.path, third.path, second.path]
        finally:
            for run in library.all_runs().values():
                run.request_stop()
            wait_until(lambda: len(library.queue()) == 1)
    assert pairing.usual_model(data, data.read()) is None, "a run that never began is no model"
