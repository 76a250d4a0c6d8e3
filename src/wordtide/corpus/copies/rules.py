"""What a copy is. Stored models were trained by these rules, so a change needs a migration."""

SHORTEST = 12  # in a copy, so many more words agree with the earlier text than differ from it
VERY_MANY = 20  # documents; a passage that so many hold is nobody's own words
SEED = 8  # words in a row that must agree exactly, somewhere in a copy
LEAST_VARIETY = 5  # different words in a seed: "do. do. do." recurs without being copied
LONGEST_ERROR = 8  # words in a row that may differ within a copy

# A pair of words tells of text that very many documents hold if most of its uses are there, and:
LEAST_PAIR_USES = 10
PAIR_RATE_RATIO = 10  # it is so many times as frequent there as elsewhere
LONGEST_GAP = 4  # other words between such pairs, in a run of them
