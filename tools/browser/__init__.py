"""The labs in a real browser: a runtime to serve, a simulated student, and a timing."""
