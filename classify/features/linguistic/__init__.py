"""The feature sets of Moschitti and Basili (2004), and WordNet's synsets."""
