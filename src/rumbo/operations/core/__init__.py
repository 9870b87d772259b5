"""Declaring an operation, and what every operation shares: its workspace, arguments and access checks."""
