"""One function for each command: a `Job` in, a `Result` out. `api` wraps them for Python users."""
