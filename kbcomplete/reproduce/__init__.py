"""The experiments of published papers. Only the command line imports them."""
