"""From stored HTML to the text that is worth indexing."""
