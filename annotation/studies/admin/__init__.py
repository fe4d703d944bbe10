"""Admin pages for studies."""

from annotation.studies.admin import studies

__all__ = ["studies"]
