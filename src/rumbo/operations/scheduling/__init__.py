"""Operations on the schedule: levelling, what-if, status and date phrases."""
