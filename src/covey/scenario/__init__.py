"""The files that users write and store: scenarios, worlds and policies."""
