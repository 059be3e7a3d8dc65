"""Finds an experiment: one of the papers' by name, or a user's by the path of its file."""

import runpy
from pathlib import Path

from crawler import InputError

from . import gabrilovich, moschitti
from .declaration import Experiment

EXPERIMENTS = gabrilovich.EXPERIMENTS | moschitti.EXPERIMENTS


def find_experiment(name: str) -> Experiment:
    if name in EXPERIMENTS:
        return EXPERIMENTS[name]
    if not (name.endswith(".py") and Path(name).is_file()):
        raise InputError(f"There is no experiment {name!r}; name a .py file, or {', '.join(EXPERIMENTS)}.")
    declared = runpy.run_path(name).get("EXPERIMENT")
    if not isinstance(declared, Experiment):
        raise InputError(f"{name} declares no experiment; it should set EXPERIMENT = Experiment(...).")
    return declared
