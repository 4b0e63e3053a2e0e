"""Run the CN-100K benchmark of Li et al. (2016)."""
