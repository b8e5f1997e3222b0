"""Reading conversations and memories from files."""
