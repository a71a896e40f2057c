"""Find pairs of submissions that are suspiciously alike, for a person to judge.

Only the class report uses this. No grade and no feedback depends on it.
"""
