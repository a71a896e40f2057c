"""Work comes in from an LMS, and grades and feedback go back to it."""
