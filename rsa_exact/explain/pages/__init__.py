"""Pages with sliders, which need no install and no network."""
