"""Have a model take a test of memory, comprehension or reasoning. Scoring is always in float32."""
