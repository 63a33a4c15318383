"""Figures, and tables and numbers as Markdown. Reads results/ and computes no statistics."""
