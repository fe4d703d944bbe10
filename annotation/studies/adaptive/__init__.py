"""Spending ratings well: the planner, rehearsals, the rounds of a search and planned looks."""
