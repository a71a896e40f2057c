"""A student's feedback, and the graded notebook that it is made from."""
