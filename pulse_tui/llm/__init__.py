"""Model providers, routes and what they cost."""
