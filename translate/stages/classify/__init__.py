"""The last stage: what it means when an upstream stops (`stops`) or reports an error (`errors`)."""
