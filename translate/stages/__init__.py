"""The six stages. `translate.pipeline` puts them in order, and docs/architecture.md describes each."""
