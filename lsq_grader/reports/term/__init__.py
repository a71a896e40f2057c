"""The whole term: where every assignment stands, and each student's total."""
