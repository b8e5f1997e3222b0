"""The SQLite file: connections, migrations, and the records that several layers use."""
