"""From examples to a trained, calibrated network."""
