"""Sphinx's settings for the site: python3 dev.py docs."""

import fastsent

project, release = "fastsent", fastsent.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
html_theme = "furo"
myst_heading_anchors = 3
default_role = "code"  # docstrings mark code with single backticks, as Markdown does
autodoc_typehints = "none"  # the docstrings give the types in words
napoleon_use_ivar = True

INTERNAL_METHODS = {"answered_from", "deal", "fold_rows", "get_metadata_routing", "recipe", "text_options"}
RETURNED_CLASSES = {"Comparison", "Explanation", "Model", "Overview", "Result", "Tuning"}


def skip_internal(app, what, name, member, skip, options):
    """scikit-learn adds `set_output` and `set_*_request`, and their docstrings link into its own manual."""
    return True if name.startswith("set_") or name in INTERNAL_METHODS else None


def hide_constructor(app, what, name, member, options, signature, returned):
    """Users get these from functions, and never build them."""
    return ("", None) if name.removeprefix("fastsent.") in RETURNED_CLASSES else None


def setup(app):
    app.connect("autodoc-skip-member", skip_internal)
    app.connect("autodoc-process-signature", hide_constructor)
