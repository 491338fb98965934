"""From study files, options and overrides to a checked Study."""
