"""The page of `gateway usage --web`: who may read it, and how values become its HTML."""
