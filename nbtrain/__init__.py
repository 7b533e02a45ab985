"""A JupyterLab workbench for small neural networks on tables."""
