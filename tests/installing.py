"""Make a plugin package discoverable in this process, as installing it would."""

import importlib
import sys
import tomllib
from contextlib import contextmanager
from pathlib import Path

from seqframe.registry import discovery


@contextmanager
def site(folder):
    """Gives `install(package_folder)`. Leaving uninstalls all, and forgets their modules."""
    search_path, sources = sys.path[:], []

    def install(package):
        package = Path(package).resolve()
        project = tomllib.loads((package / "pyproject.toml").read_text())["project"]
        name, version = project["name"], project["version"]
        home = folder / str(len(sources))  # a new one, as importlib caches each folder's listing
        record = home / f"{name.replace('-', '_')}-{version}.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        entries = [f"{key} = {value}" for key, value in project["entry-points"]["seqframe"].items()]
        (record / "entry_points.txt").write_text("\n".join(["[seqframe]", *entries]))
        sources[:0] = str(home), str(package)
        sys.path[:] = [*sources, *search_path]
        forget()

    def forget():
        for name, module in list(sys.modules.items()):
            if str(getattr(module, "__dict__", {}).get("__file__")).startswith(tuple(sources)):
                del sys.modules[name]
        sys.path_importer_cache.clear()
        importlib.invalidate_caches()
        discovery.installed.cache_clear()
        discovery._loaded.cache_clear()

    try:
        yield install
    finally:
        sys.path[:] = search_path
        forget()
