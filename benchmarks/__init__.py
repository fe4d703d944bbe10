"""Scripts that measure the product. `docs/methods.md` has their figures; run each with `python -m benchmarks.NAME`."""
