"""How fast grading is: `python -m tools.benchmark [compare] [labs] [commands]`."""
