"""The `lsq` program. A command only joins the other packages."""
