"""Catalogs and logs in memory: marks, splits and the statistics fitted to training rows."""
