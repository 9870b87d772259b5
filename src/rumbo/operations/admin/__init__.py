"""Operations on the installation: setup, keys and backups."""
