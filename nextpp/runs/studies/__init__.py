"""Studies: many trainings on the same events, as in the paper's tables and figures."""
