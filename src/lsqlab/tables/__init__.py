"""The table study: from a prepared design to the rows of its result tables."""
