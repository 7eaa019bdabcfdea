"""One function for each command: a `Job` in, a `Result` out. `landslide_cli.api` wraps them for Python users."""
