"""The hierarchical Bayes multinomial logit."""
