"""Least squares and its cross-validation from one factorisation. Arrays in, arrays out."""
