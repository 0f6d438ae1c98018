"""The training loop, its record and the model file."""
