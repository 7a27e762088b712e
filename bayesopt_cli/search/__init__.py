"""Which point to try next, and what the model believes. numpy and scipy live only here.

Array shapes in this package:

    d   searched parameters, one column each: the ordered ones first, then the unordered choices (labels)
    n   observed points
    m   points being scored

Every metric is turned so that lower is better before it gets here.
"""
