"""Training the query adapter, the ranking model and the confidence model."""
