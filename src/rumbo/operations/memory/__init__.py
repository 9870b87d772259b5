"""What the assistant keeps from one conversation to the next."""
