"""Conveniences for notebook cells: progress bars and source listings."""

import inspect
import time
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from IPython.display import Markdown

Item = TypeVar("Item")
SECONDS_BEFORE_BAR = 1.0


def progress(items: Collection[Item], label: str) -> Iterator[Item]:
    """Yield `items`, and show a progress bar if that takes more than a second."""
    # tqdm's own `delay` builds its widget up front, which costs as much as a short training run.
    deadline = time.monotonic() + SECONDS_BEFORE_BAR
    remaining = iter(items)
    for done, item in enumerate(remaining, start=1):
        yield item
        if time.monotonic() > deadline:
            yield from _with_bar(remaining, desc=label, initial=done, total=len(items), leave=False)


def _with_bar(items: Iterable[Item], **options: Any) -> Iterable[Item]:
    from tqdm import auto, notebook

    if not issubclass(auto.tqdm, notebook.tqdm):
        return auto.tqdm(items, **options)
    bar = notebook.tqdm(items, display=False, **options)
    show_widget(bar.container)
    return bar


def show_widget(widget: object) -> None:
    """Display a widget without its text form, which nbval would compare, timings and all."""
    from IPython.display import display

    display(widget, exclude=["text/plain"])


def show_source(*definitions: Callable[..., object]) -> "Markdown":
    """Return the source of functions or classes as Markdown, which nbval compares."""
    from IPython.display import Markdown

    listing = "\n\n".join(inspect.getsource(definition) for definition in definitions)
    return Markdown(f"```python\n{listing}```")
