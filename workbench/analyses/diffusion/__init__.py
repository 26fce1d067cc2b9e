"""How an item really spread, learnt from who adopted when."""
