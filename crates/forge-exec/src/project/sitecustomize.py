"""Points editable installs at Forge's checkout of the baseline, so that Python runs the old code."""

import importlib.machinery
import os
import sys


def _redirect():
    original, checkout = os.environ.get("FORGE_ORIGINAL"), os.environ.get("FORGE_CHECKOUT")
    here = os.path.dirname(__file__)
    if original and checkout:
        kept = tuple(os.path.realpath(it) + os.sep for it in (sys.prefix, sys.base_prefix, checkout, here))

        def moved(path):
            real = os.path.realpath(path) + os.sep
            if not real.startswith(original + os.sep) or real.startswith(kept) or "site-packages" in real:
                return path
            return checkout + real[len(original) : -1]

        sys.path[:] = map(moved, sys.path)
        for name, module in list(sys.modules.items()):
            mapping = getattr(module, "MAPPING", {}) if name.startswith("__editable__") else {}
            mapping.update({package: moved(path) for package, path in mapping.items()})

    # This file hides any other of its name.
    others = [path for path in sys.path if path != here]
    hidden = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
    if hidden and hidden.loader:
        hidden.loader.exec_module(sys.modules[__name__])


_redirect()
