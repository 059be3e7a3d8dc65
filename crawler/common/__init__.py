"""What every stage shares: errors, settings, URLs, worker processes and the writing of output files."""
