"""Files that ship with odpkit: stop lists and the demo's directory."""
