"""Questions put to a trained network, answered as frames and records in the data's own units."""
