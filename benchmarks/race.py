"""Timing our code and its peers by turns."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib.util import find_spec
from statistics import median

from threadpoolctl import threadpool_limits

from benchmarks.measure import row

Run = Callable[[], float]  # does the work once, and returns a measure of its quality


@dataclass
class Race:
    """One piece of work. `entrants` maps "ours", or a peer's module, to what prepares its run."""

    name: str
    quality: str
    entrants: dict[str, Callable[[], Run]]
    turns: int = 5
    repeats: int = 1  # for work too short to time alone

    peer_threads: tuple[int | None, ...] = (1, None)  # None leaves it to the library

    def report(self) -> None:
        runs = {
            who: make() for who, make in self.entrants.items() if who == "ours" or find_spec(who)
        }
        if len(runs) == 1:
            row(self.name, "", f"not installed: {', '.join(list(self.entrants)[1:])}", "", "")
            return
        # Ours runs as a reader would get it. Each peer is credited with its better thread count.
        lanes = [(who, n) for who in runs for n in ([None] if who == "ours" else self.peer_threads)]
        seconds: dict[tuple[str, int | None], list[float]] = {lane: [] for lane in lanes}
        quality = {who: run() for who, run in runs.items()}  # also warms each up
        for _ in range(self.turns):
            for who, threads in lanes:
                time.sleep(0.2)  # lets the last runner's threads stop spinning
                with threadpool_limits(threads):
                    start = time.perf_counter()
                    for _ in range(self.repeats):
                        runs[who]()
                    seconds[who, threads].append((time.perf_counter() - start) / self.repeats)

        ours, peer = lanes[0], min(lanes[1:], key=lambda lane: median(seconds[lane]))
        row(
            self.name,
            _shown(seconds[ours]),
            f"{peer[0]} {_shown(seconds[peer])}",
            f"**{median(seconds[peer]) / median(seconds[ours]):.1f}**",
            f"{self.quality} {quality['ours']:.4g}, {quality[peer[0]]:.4g}",
        )


def _shown(seconds: list[float]) -> str:
    middle = median(seconds)
    time_taken = f"{middle:.2f} s" if middle >= 1 else f"{middle * 1000:.3g} ms"
    return f"{time_taken} ±{(max(seconds) - min(seconds)) / 2 / middle:.0%}"
