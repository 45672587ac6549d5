"""Linear systems (I - Q) x = b. `solver` picks the method; `principal_systems` sums many."""
