"""Where a file holds people, and how they are kept out of copies, reports and erased files."""
