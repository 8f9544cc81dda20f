"""What comes back: decoded for a program, and masked and sized for a model."""
