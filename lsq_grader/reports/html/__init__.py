"""Markdown, code and mathematics as HTML that is safe to open, whoever wrote them."""
