"""Data sets: their examples, and the outputs that systems wrote for them."""
