"""The compiled loops. They trust their arguments: the Python layer above checks them."""
