"""Pure functions on arrays. Time runs along the last axis unless a docstring says otherwise."""
