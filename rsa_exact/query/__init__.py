"""The language of queries and claims."""
