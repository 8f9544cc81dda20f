"""Fitting the numbers that search ranks with."""
