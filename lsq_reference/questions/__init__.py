"""The question bank: one module for each unit. `docs/questions.md` says how to add to it."""
