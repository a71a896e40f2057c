"""Turn what the code did into points and explanations."""
