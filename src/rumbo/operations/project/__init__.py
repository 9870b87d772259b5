"""Operations on tasks, events, people, resources and projects, and on their changes."""
