"""The feature sets of Moschitti and Basili (2004), and WordNet's synsets."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
