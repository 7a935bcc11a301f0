"""The edits of a model's equations that `verify` tries, by what they change."""
