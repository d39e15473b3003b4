"""Evaluates one expression in several libraries, and tabulates what each gives."""
