"""The caller's side: the parts that all protocols share, and a folder for each protocol."""
