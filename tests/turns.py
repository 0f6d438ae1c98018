"""Work for a real worker that starts quickly: it notes its turn, then saves for as long as it is left to."""

import resource
from pathlib import Path

from nextpp.runs.workplace import Workplace
from nextpp.storage import write_atomically


class Turn(Workplace):
    task = __name__

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        path.mkdir(exist_ok=True)


def work(path: Path) -> None:
    with (path.parent / "turns.txt").open("a") as turns:
        print(path.name, file=turns)
    if path.name == "full":
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_000, 1_000))
    while not (path / "stop").exists():
        write_atomically(path / "saved", bytes(100_000))
