"""`lsq exam`: questions from the bank, written for Moodle, for Canvas and for paper."""
