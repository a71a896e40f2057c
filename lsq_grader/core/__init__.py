"""The course, its people, results and tables: the values and tools that all the rest uses."""
