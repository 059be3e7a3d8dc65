"""The application: command line, demo, downloads, reports, explorer and cluster."""

import lazy_loader

# The public names are in __init__.pyi; each loads on first use, which keeps the command quick to start.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
