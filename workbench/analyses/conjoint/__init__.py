"""From choice surveys to partworths, thresholds and shares."""
