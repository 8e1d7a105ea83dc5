"""What the HTTP routes share in reading a provider's list of models."""
