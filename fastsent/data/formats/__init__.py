"""The formats of tables. A new one is a module in this folder and an entry in `registry.FORMATS`."""
