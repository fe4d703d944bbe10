"""Scripts that measure the product. The docs have their figures; run each with `python -m benchmarks.NAME`."""
