"""Operations that start and steer runs, and each kind of run."""
