"""What every kind of run shares: the fan-out graph, cost estimates, prompts, plan files and grading."""
