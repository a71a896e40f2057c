"""`check_notebook`: run the saved file afresh, and report what the grader will find in it."""
