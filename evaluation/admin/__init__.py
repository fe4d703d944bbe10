"""The admin's pages for tasks, evaluations, the profile and the playground."""

from evaluation.admin import evaluations, tasks

__all__ = ["evaluations", "tasks"]
