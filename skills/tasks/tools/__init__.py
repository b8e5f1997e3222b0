"""What the model, the shell and the Desk can call."""
