"""Run folders, the process that trains into them, and the store of uploads."""
