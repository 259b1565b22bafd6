"""The helpers beside whichever peers are installed."""

from benchmarks import attention, classifiers, convolutions, language, recurrent, skipgram, vectors
from benchmarks.measure import header


def report() -> None:
    header("Work", "Ours", "Fastest peer", "Ratio", "Quality: ours, peer's")
    for module in [classifiers, vectors, skipgram, recurrent, language, convolutions, attention]:
        for race in module.races():
            race.report()
