"""What leaves the notebook: model files, exports and reports."""
