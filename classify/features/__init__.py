"""From documents to vectors: kinds of feature, and the feature sets that combine them."""
