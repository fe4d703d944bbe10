"""Human evaluation: `studies` is the researcher's side, and `blind` the annotator's."""
