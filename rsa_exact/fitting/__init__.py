"""Models fitted to experimental data."""
