"""Reading messages, and files of them."""
