"""Models that are fine-tuned here."""
