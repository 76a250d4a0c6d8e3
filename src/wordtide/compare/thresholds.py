"""How much evidence every question asks for. Front ends read this too, so it imports nothing."""

SIGNIFICANT = 0.05
LEAST_USES = 20  # of a term in a slice, for its contexts there to be compared
LEAST_UNITS = 4  # that they come from; with fewer, no permutation test can reach significance
NEW_TERM_RATIO = 10  # how many times as frequent a term must become, to count as new
