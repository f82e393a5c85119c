"""Which processes make up a fleet, as plain data, and how to start them."""
