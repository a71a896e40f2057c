"""Find the notebook in a submission, and rebuild it on the instructor's copy."""
