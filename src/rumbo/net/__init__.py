"""What every HTTP client of Rumbo shares."""
