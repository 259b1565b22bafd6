"""Re-execute notebooks in place: python -m tools.refresh NOTEBOOK...

A run that changes no result changes no byte, and a run that fails leaves the file as it was.
"""

import argparse
import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

WIDGET = "application/vnd.jupyter.widget-view+json"
METADATA = {
    "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "file_extension": ".py", "pygments_lexer": "ipython3"},
}


def execute(notebook: nbformat.NotebookNode, folder: Path) -> None:
    """Run every cell in a fresh kernel, then drop what differs from one run to the next."""
    NotebookClient(
        notebook,
        kernel_name="python3",
        record_timing=False,
        coalesce_streams=True,
        store_widget_state=False,
        skip_cells_with_tag="",
    ).execute(cwd=folder)
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            # A widget, a progress bar included, is dead without the kernel that made it.
            cell.outputs = [out for out in cell.outputs if WIDGET not in out.get("data", {})]


def refresh(path: Path) -> None:
    """Replace the outputs of the notebook at `path` with those of a fresh run."""
    before = path.read_bytes()
    notebook = nbformat.reads(before.decode("utf-8"), as_version=4)
    execute(notebook, path.parent)
    if path.read_bytes() != before:
        raise RuntimeError("it was edited while it ran, so refresh it again")
    draft = path.with_name(f".{path.name}.new")
    draft.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    draft.replace(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="+", type=Path)
    for path in parser.parse_args().notebooks:
        try:
            refresh(path)
        except (CellExecutionError, OSError, RuntimeError, ValueError) as error:
            sys.exit(f"{path} was left unchanged: {error}")
        print(f"refreshed {path}")


if __name__ == "__main__":
    main()
