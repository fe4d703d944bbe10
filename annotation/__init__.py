"""Human evaluation: `studies` is the researcher's side, and `blind` the annotator's."""

import eliteplm  # noqa: F401 - it finds the modules that have moved
