"""The lists that are kept by hand agree with the source tree."""

import importlib
import pkgutil
import tomllib
from pathlib import Path

import exactmix as em

ROOT = Path(__file__).resolve().parent.parent


def test_every_package_is_installed():
    settings = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    folders = (path.parent.relative_to(ROOT) for path in (ROOT / "exactmix").rglob("__init__.py"))
    found = {".".join(folder.parts) for folder in folders}
    assert set(settings["tool"]["setuptools"]["packages"]) == found | {"exactmix.proofs"}


def test_every_name_that_a_module_exports_is_public():
    namespaces = {"families": em.families, "plots": em.plots, "strategies": em.strategies}
    for found in pkgutil.walk_packages(em.__path__, "exactmix."):
        module = importlib.import_module(found.name)
        namespace = namespaces.get(found.name.split(".")[1], em)
        for name in getattr(module, "__all__", ()):
            assert getattr(namespace, name) is getattr(module, name)
