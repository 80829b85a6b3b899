"""Statistics of a table or a file."""

from assay.results.profiling.measure import profile_dataset
from assay.results.profiling.model import Bin, Column, Distribution, Frequency, Profile

__all__ = ["Bin", "Column", "Distribution", "Frequency", "Profile", "profile_dataset"]
