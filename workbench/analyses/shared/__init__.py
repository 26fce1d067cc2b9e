"""Reading and wording that more than one analysis needs."""
