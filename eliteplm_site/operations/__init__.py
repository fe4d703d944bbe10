"""Running an installation: serve, check, upgrade, back up and restore it."""
