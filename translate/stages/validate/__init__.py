"""The second stage: whether the model can take the `request`, and whether the prompt will `fit` a local server."""
