"""Reading and writing iCalendar."""
