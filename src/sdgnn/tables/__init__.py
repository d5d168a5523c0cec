"""From a file to a typed table and its numbers, and back to CSV and xlsx."""
