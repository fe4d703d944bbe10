"""A report in words: its findings, its notes and its methods paragraph."""
