"""Models side by side on all four abilities."""

from evaluation.profile.gathering import Profile
from evaluation.profile.showing import PLOTS, TABLES, as_json, draw

__all__ = ["PLOTS", "TABLES", "Profile", "as_json", "draw"]
