"""A whole study in one file, which gives the same report on another installation."""

from annotation.studies.results.bundle.packing import export_bundle
from annotation.studies.results.bundle.unpacking import import_bundle

__all__ = ["export_bundle", "import_bundle"]
