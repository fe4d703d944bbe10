"""The demo: a model-written sample, real small models, and one study with simulated ratings."""
