"""Tables, figures, the report, and the folder that holds them."""
