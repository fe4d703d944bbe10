"""The researcher's side of a study: design, publish, follow, unblind."""
