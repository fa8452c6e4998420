"""Stands in for the one part of ShinkaEvolve that evaluators import. Other parts come from the package, if installed."""

import pkgutil

__path__ = pkgutil.extend_path(__path__, __name__)
