"""From gateway.toml and the environment to the configuration in force."""
