"""From vectors to labels: classifiers, thresholds and calibrated scores."""
