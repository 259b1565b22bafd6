"""The exercises. Every `Exercise` in a module here is known to `check` by its variable's name."""

import importlib
import pkgutil

from helpers.exercises.exercise import Exercise

EXERCISES: dict[str, Exercise] = {
    name: value
    for module in pkgutil.iter_modules(__path__)
    for name, value in vars(importlib.import_module(f"{__name__}.{module.name}")).items()
    if isinstance(value, Exercise)
}
