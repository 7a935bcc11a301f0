"""One printer for each notation, of formulas and of documents."""
