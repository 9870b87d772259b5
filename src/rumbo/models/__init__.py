"""Calling models. Every call goes through the gateway, which applies budgets and records it in the ledger."""
