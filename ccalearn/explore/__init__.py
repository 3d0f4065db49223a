"""Widgets: figures that follow their controls, with a still picture where no kernel runs.

Each has a file of its own name, in which `compute` finds the numbers and `draw` shows them. To
read the numbers' source, run `from ccalearn.explore.ellipse import compute` and then `compute??`.
"""

# Not lazily, as elsewhere: importing a widget's file would then hide the function of that name.
from ccalearn.explore.all_roots import all_roots
from ccalearn.explore.broken_assumption import broken_assumption
from ccalearn.explore.ca_map import ca_map
from ccalearn.explore.ellipse import ellipse
from ccalearn.explore.null_roots import null_roots
from ccalearn.explore.one_study import one_study
from ccalearn.explore.profiles import profiles
from ccalearn.explore.real_link import real_link
from ccalearn.explore.resamples import resamples
from ccalearn.explore.rotation import rotation
from ccalearn.explore.sample_size import sample_size
from ccalearn.explore.shrinkage import shrinkage
from ccalearn.explore.subspaces import subspaces
from ccalearn.explore.triangle import triangle
from ccalearn.explore.variates import variates
from ccalearn.explore.weights_and_loadings import weights_and_loadings

__all__ = [
    "all_roots",
    "broken_assumption",
    "ca_map",
    "ellipse",
    "null_roots",
    "one_study",
    "profiles",
    "real_link",
    "resamples",
    "rotation",
    "sample_size",
    "shrinkage",
    "subspaces",
    "triangle",
    "variates",
    "weights_and_loadings",
]
