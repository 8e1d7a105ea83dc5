"""The backends of a web search: a search service, or one inference by the chat's own provider."""
