"""The values that every other part shares: settings, the conversation, events, failures and model facts."""
