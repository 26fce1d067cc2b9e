"""What each customer is worth, counting those they influence, and whom it pays to market to."""
