"""The overview of a batch of texts: its labels' shares, the phrases behind them, and typical texts."""
