"""Long work in a thread, so that the page stays usable while it runs."""

import threading
import weakref
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import streamlit as st

from app import text
from nextpp.errors import NextppError

T = TypeVar("T")

_PATIENCE_SECONDS = 0.7  # work that ends sooner never shows a bar
_POLL_SECONDS = 0.4
_SHOWN = "shown"


class _Stopped(BaseException):
    """Not an Exception, so that no handler inside the work can swallow it."""


@dataclass
class _Task:
    """What the thread and the page share."""

    stopped: threading.Event = field(default_factory=threading.Event)
    ended: threading.Event = field(default_factory=threading.Event)
    fraction: float = 0.0
    result: Any = None
    failure: Exception | None = None

    def progress(self, fraction: float) -> None:
        if self.stopped.is_set():
            raise _Stopped
        self.fraction = min(max(float(fraction), 0.0), 1.0)

    def run(self, work: Callable[[Callable[[float], None]], Any]) -> None:
        try:
            self.result = work(self.progress)
        except _Stopped:
            pass
        except Exception as failure:
            self.failure = failure
        finally:
            self.ended.set()


@dataclass(eq=False)
class _Job:
    """Only the session holds this, so its work stops when the session is discarded."""

    request: Hashable
    task: _Task = field(default_factory=_Task)

    def __post_init__(self) -> None:
        weakref.finalize(self, self.task.stopped.set)


def background(
    name: str,
    request: Hashable,
    work: Callable[[Callable[[float], None]], T],
    *,
    start: bool,
    label: str,
    linked: bool = False,
) -> T | None:
    """Call on every run of a page. Gives the result of `work(progress)` while `request` is the one it started with.

    `start` begins the work, and ends this session's earlier job of that name. The work runs outside the script, so it
    must not use Streamlit or `app.state`. `progress` takes the share that is done, and raises once Stop is pressed.
    If it is `linked`, the page's link says when a result is shown, and a new tab at that link starts the work.
    """
    key = f"job:{name}"
    if start or (linked and key not in st.session_state and st.query_params.get(name) == _SHOWN):
        if earlier := st.session_state.get(key):
            earlier.task.stopped.set()
        st.session_state[key] = started = _Job(request)
        threading.Thread(target=started.task.run, args=(work,), name=key, daemon=True).start()
        started.task.ended.wait(_PATIENCE_SECONDS)
    result = _outcome(key, request, label)
    if linked and result is None:
        st.query_params.pop(name, None)
    elif linked and st.query_params.get(name) != _SHOWN:
        st.query_params[name] = _SHOWN
    return result


def _outcome(key: str, request: Hashable, label: str) -> Any:
    job: _Job | None = st.session_state.get(key)
    if job is None:
        return None
    task, current = job.task, job.request == request
    if task.stopped.is_set():
        if current:
            st.caption("Stopped.")
        return None
    if not task.ended.is_set():
        _watch(key, task, label if current else f"{label} (with the earlier settings)")
        return None
    if not current:
        return None
    if isinstance(task.failure, NextppError | OSError):
        text.error(task.failure)
    elif task.failure:
        raise task.failure
    return task.result


def was_started(name: str, request: Hashable) -> bool:
    job: _Job | None = st.session_state.get(f"job:{name}")
    return job is not None and job.request == request


@st.fragment(run_every=_POLL_SECONDS)
def _watch(key: str, task: _Task, label: str) -> None:
    if task.ended.is_set() or task.stopped.is_set():
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(task.fraction, label)
        st.button("Stop", key=f"stop {key}", icon=":material/stop:", on_click=task.stopped.set)
