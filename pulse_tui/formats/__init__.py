"""Reading and writing text: encodings, HTML, YAML, Markdown and table cells."""
