"""The `odpkit` command. Each command is a few lines over a public function."""
