"""Each chapter from a cold kernel to its last cell."""

import time
from pathlib import Path

import nbformat

from benchmarks.measure import header, row
from tools.refresh import execute

ROOT = Path(__file__).parent.parent
PROBE = f"import runpy; runpy.run_path({str(ROOT / 'benchmarks/measure.py')!r})['peak_megabytes']()"


def run(path: Path) -> tuple[float, float]:
    notebook = nbformat.read(path, as_version=4)
    notebook.cells.append(nbformat.v4.new_code_cell(PROBE))
    start = time.perf_counter()
    execute(notebook, path.parent)
    return time.perf_counter() - start, float(notebook.cells[-1].outputs[0].data["text/plain"])


def report() -> None:
    header("Chapter", "Seconds", "Peak MB")
    for path in sorted(ROOT.glob("chapters/*.ipynb")):
        seconds, megabytes = run(path)
        row(f"`{path.stem}`", f"{seconds:.0f}", f"{megabytes:.0f}")
