"""The built-in plugins. They use only what any outside author may use."""
