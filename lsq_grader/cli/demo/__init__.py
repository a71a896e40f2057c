"""`lsq demo`: an instructor's week, with a simulated class."""
