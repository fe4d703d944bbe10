"""Tests of memory, comprehension and reasoning, and the profile that sets them beside composition."""
