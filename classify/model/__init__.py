"""A trained classifier to save, load and explain, and its scikit-learn estimators."""
