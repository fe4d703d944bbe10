"""The REST API. It is thin: each view calls what the admin and the command line call."""
