"""Checks numbers from another implementation against certified values, and names its mistake."""
