"""The whole iris process, from starting the interpreter to the last line printed."""

import time
from statistics import median

import numpy as np

from benchmarks.measure import header, row
from helpers import porting
from tools.record_ports import PORTS, missing, run

TURNS = 9


def report() -> None:
    given = porting.load(PORTS / "inputs" / "iris.txt")
    absent = missing("iris.pl")
    programs = {"NumPy": "iris.py"} | ({} if absent else {"PDL": "iris.pl"})
    results = {who: porting.from_text(run(name)) for who, name in programs.items()}  # warms up
    seconds: dict[str, list[float]] = {who: [] for who in programs}
    for _ in range(TURNS):
        for who, name in programs.items():
            start = time.perf_counter()
            run(name)
            seconds[who].append(time.perf_counter() - start)

    header(f"Iris, {given['steps']:.0f} steps", "Whole process", "Test accuracy")
    for who, times in seconds.items():
        middle, spread = median(times), (max(times) - min(times)) / 2
        accuracy = np.mean(results[who]["predicted"] == given["labels_test"])
        row(who, f"{middle * 1000:.0f} ms ±{spread / middle:.0%}", f"{accuracy:.0%}")
    if absent:
        row("PDL", absent, "")
