"""Sphinx's settings for the site: python3 dev.py docs."""

import fastsent

project, release = "fastsent", fastsent.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
myst_heading_anchors = 3
default_role = "code"  # docstrings mark code with single backticks, as Markdown does
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_use_ivar = True


def skip_metadata_routing(app, what, name, member, skip, options):
    """scikit-learn adds these methods to every estimator, and their docstrings link into its own manual."""
    return True if name.startswith("set_") and name.endswith("_request") else None


def setup(app):
    app.connect("autodoc-skip-member", skip_metadata_routing)
