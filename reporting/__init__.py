"""Reports: human ratings joined with automatic scores."""
