"""Long work that survives its process. `docs/architecture.md` gives the protocol."""
