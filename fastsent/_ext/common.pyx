"""Gives Python the constants of common.pxd."""
