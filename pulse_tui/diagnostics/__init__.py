"""`pulse doctor` and `pulse eval`."""
