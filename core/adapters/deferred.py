"""Imports a few modules of an SDK without the hundreds that its `__init__` files pull in."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

OPENAI = ("openai", "openai.lib", "openai.types", "openai.types.shared")
FIRESTORE = ("google.cloud.firestore_v1", "google.cloud.firestore_v1.types")


def defer(*packages: str) -> None:
    """Each package's `__init__` runs only once a name of its own is asked for. Parents come first.

    It changes the order of imports for the whole process, so it is only for a process that runs Sohri alone.
    """
    for name in packages:
        if name not in sys.modules:
            _defer(name)


def _defer(name: str) -> None:
    spec = find_spec(name)
    if spec is None or (loader := spec.loader) is None:
        raise ModuleNotFoundError(f"No module named {name!r}", name=name)
    package = sys.modules[name] = module_from_spec(spec)

    def missing(attribute: str) -> Any:
        if find_spec(f"{name}.{attribute}"):
            return import_module(f"{name}.{attribute}")
        del vars(package)["__getattr__"]
        loader.exec_module(package)
        return getattr(package, attribute)

    vars(package)["__getattr__"] = missing
    parent, _, child = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], child, package)
