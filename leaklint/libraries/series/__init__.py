"""Lags, windows, filters and indicators: what reads other rows than its own."""
