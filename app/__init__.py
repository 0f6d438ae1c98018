"""The dashboard: its entry point, shared state and widgets."""
