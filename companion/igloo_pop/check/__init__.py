"""The check that ends a round: cards, colours and counts become claims."""
