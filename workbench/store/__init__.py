"""The file: opening, locks, migrations, views and runs."""
