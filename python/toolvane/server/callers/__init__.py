"""Who may use the gateway, and what each of them has of its own."""
