"""What `gateway doctor` makes of the facts that it has gathered."""
