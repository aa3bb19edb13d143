"""Answer queries over a snapshot: plan, rank, and present the hits."""
