"""The first stage: from a model's name to its provider (`index`), if the user chose it (`consent`)."""
