"""The model's side: the parts that all routes share, and a folder for each kind of upstream."""
