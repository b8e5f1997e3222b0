"""Facts, the soul, and learning them."""
