"""Define the `kbc` commands, each in a module that parses options, calls the library and prints."""
