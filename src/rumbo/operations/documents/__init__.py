"""Operations on the user's documents: search, read, verify and calculate."""
