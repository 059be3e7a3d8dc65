"""How much each signal counts where a directory has too few listings to tell.

`python -m benchmarks.category_priors` fits the table. A column is for a kind of directory, whose topics have
only names (n), one text each (t) or listings (l), with the built-in knowledge (k) and an encoder (e) or not.
"""

from collections.abc import Collection
from typing import Literal

type Kind = Literal["names", "texts", "listings"]

EMBEDDINGS = {(): "", ("latent",): "+k", ("encoder",): "+e", ("latent", "encoder"): "+ke"}
PLACE = -2.0  # a text that names both a subject and a place is first of all on the subject

_TABLE = """
signal                  n    n+k    n+e    n+ke     t    t+k    t+e    t+ke     l    l+k    l+e    l+ke
leaf                 -0.6   -0.9   -0.6    -0.9  -1.7   -2.0   -1.7    -2.0   1.5    0.1    1.5     0.1
root                 -2.8   -3.9   -2.8    -3.9  -1.4   -2.1   -1.4    -2.1  -1.2   -2.6   -1.2    -2.6
leaf size             0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   0.5    0.1    0.5     0.1
rest size             0.3    0.1    0.3     0.1   0.4    0.3    0.4     0.3   0.6    0.3    0.6     0.3
path doubt            0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0  -0.8   -0.5   -0.8    -0.5
path margin           0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0  -0.7   -0.5   -0.7    -0.5
margin                0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   2.5    0.8    2.5     0.8
rest margin           0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0  -1.1   -1.2   -1.1    -1.2
steps                -0.3   -0.1   -0.3    -0.1  -0.8   -1.0   -0.8    -1.0   1.3    0.3    1.3     0.3
words                 4.0    3.0    4.0     3.0  -1.4   -0.8   -1.4    -0.8  -1.8    0.1   -1.8     0.1
words share           0.2    0.3    0.2     0.3   3.1    2.9    3.1     2.9   0.9    0.8    0.9     0.8
words path            7.3    5.1    7.3     5.1   7.1    3.4    7.1     3.4   1.7   -0.2    1.7    -0.2
words path share      1.9   -0.5    1.9    -0.5   1.0   -0.7    1.0    -0.7   1.2   -0.8    1.2    -0.8
pieces              -17.1  -12.7  -17.1   -12.7  -2.0    0.3   -2.0     0.3  -6.8   -2.8   -6.8    -2.8
pieces share          1.4    1.2    1.4     1.2   0.0    0.7    0.0     0.7   1.1    0.4    1.1     0.4
pieces path          25.1   23.0   25.1    23.0   0.1   -1.9    0.1    -1.9  11.6    7.9   11.6     7.9
pieces path share     0.6   -0.1    0.6    -0.1   1.6   -0.1    1.6    -0.1   0.6    0.2    0.6     0.2
name                  8.4    2.9    8.4     2.9   0.9    0.8    0.9     0.8  -3.2    0.9   -3.2     0.9
name share           -0.1   -0.1   -0.1    -0.1   0.8    0.3    0.8     0.3   1.2    0.7    1.2     0.7
name path             1.4    4.5    1.4     4.5   3.8    4.0    3.8     4.0   9.2    2.9    9.2     2.9
name path share       0.7    0.3    0.7     0.3   0.7    0.1    0.7     0.1   0.0    0.0    0.0     0.0
latent                0.0    2.7    0.0     2.7   0.0   -1.1    0.0    -1.1   0.0    8.3    0.0     8.3
latent share          0.0    1.6    0.0     1.6   0.0    2.3    0.0     2.3   0.0    1.2    0.0     1.2
latent path           0.0    5.0    0.0     5.0   0.0    7.0    0.0     7.0   0.0    4.6    0.0     4.6
latent path share     0.0   -1.0    0.0    -1.0   0.0   -0.8    0.0    -0.8   0.0   -0.5    0.0    -0.5
encoder               0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0
encoder share         0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0
encoder path          0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0
encoder path share    0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0   0.0    0.0    0.0     0.0
"""


def prior_for(kind: Kind, embeddings: Collection[str]) -> dict[str, float]:
    header, *lines = _TABLE.strip().splitlines()
    columns = header.split()
    column = columns.index(kind[0] + EMBEDDINGS[tuple(embeddings)])
    rows = (line.rsplit(maxsplit=len(columns) - 1) for line in lines)
    return {row[0]: float(row[column]) for row in rows} | {"place": PLACE}
