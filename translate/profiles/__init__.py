"""Facts as data: what each route, Claude generation and Chat dialect can do."""
