"""What every part may use: neighbours, threads, seeds, limits and messages."""
