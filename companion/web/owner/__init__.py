"""The owner's pages, and the routes behind them."""
