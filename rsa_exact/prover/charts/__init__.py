"""The sign of a number along its one parameter: every root, and enclosures that prove the sign between."""
