"""Sets contenders beside a baseline: ratios, verdicts, and the answer in a sentence."""
