"""Forecasts: many sampled futures from an issue time, and how such forecasts have fared."""
