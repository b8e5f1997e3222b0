"""Times in words, schedules and time zones."""
