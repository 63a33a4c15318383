"""The config as typed models: the one place for defaults and limits."""
