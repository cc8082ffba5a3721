"""What the actors do, as plain classes: placement, tokenising and collation."""
