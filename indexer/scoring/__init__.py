"""Similarities: each turns a query's terms into clauses, whose scores add up."""
