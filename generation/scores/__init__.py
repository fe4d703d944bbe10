"""Automatic scores of systems' outputs."""
