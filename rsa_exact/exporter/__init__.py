"""A query's equations as code in another language, or as a quick function in Python."""
