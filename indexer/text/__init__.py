"""From text to terms: tokenizing, stop words and stemming."""
