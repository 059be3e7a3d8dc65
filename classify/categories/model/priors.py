"""How much each signal counts where a directory has too few listings to tell.

`python -m benchmarks.category_priors` fits the table. A column is for a kind of directory, whose topics have
only names (n), one text each (t) or listings (l), or for the built-in one (b). It is with or without the
built-in knowledge (k) and an encoder (e).
"""

from collections.abc import Collection
from typing import Literal

type Kind = Literal["names", "texts", "listings", "builtin"]

EMBEDDINGS = {(): "", ("latent",): "+k", ("encoder",): "+e", ("latent", "encoder"): "+ke"}
# A text that names both a subject and a place is first of all on the subject. The built-in directory's
# coefficients are the largest, so its places need the largest handicap.
PLACE, BUILTIN_PLACE = -2.0, -3.0

_TABLE = """
signal                 n   n+k   n+e  n+ke     t   t+k   t+e  t+ke     l   l+k   l+e  l+ke   b+k  b+ke
leaf                -0.5  -0.9  -1.0  -0.9  -2.0  -2.4  -1.7  -2.1   1.8   0.6   0.6   0.3  -2.1  -2.3
root                -3.2  -4.1  -4.3  -4.5  -1.2  -1.9  -2.6  -3.2  -1.4  -2.4  -2.9  -3.4   0.9   0.4
leaf size            0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.4   0.1   0.1   0.1   0.0   0.0
rest size            0.2   0.1   0.2   0.1   0.4   0.3   0.4   0.3   0.5   0.4   0.3   0.2   0.4   0.3
path doubt           0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.0  -0.7  -0.5  -0.5  -0.4   0.0   0.0
path margin          0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.0  -0.5  -0.5  -0.9  -0.5   0.0   0.0
margin               0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.0   2.8   1.4   0.7   0.3   0.0   0.0
rest margin          0.0   0.0   0.0   0.0   0.0   0.0   0.0   0.0  -0.9  -0.9  -0.9  -0.9   0.0   0.0
steps               -0.2  -0.1  -0.2  -0.2  -0.8  -1.0  -0.5  -0.8   1.4   0.4   0.1  -0.3  -0.8  -0.7
words                2.3   1.6   2.6   1.2  -0.3   0.7  -2.7  -1.7  -1.4   0.1  -1.4  -0.5   1.7   0.8
words share          0.8   0.8   0.3   0.2   3.0   2.5   2.8   2.7   1.4   1.2   1.4   1.2   2.9   1.9
words path          14.9  12.1  14.8  14.3   5.1   2.3   8.3   3.9   1.3   0.0   2.9   1.6   0.5   2.3
words path share     1.1  -0.7   1.0   0.2   0.4  -1.0  -0.2  -1.2   1.1  -0.6   0.4  -0.5  -0.7  -1.9
pieces             -19.9 -15.6 -19.2 -16.6  -1.1   0.7  -4.3  -4.6  -5.9  -2.2  -4.1  -3.3   1.5  -0.3
pieces share         2.7   2.6   2.3   2.1  -0.2   0.5   0.1   0.5   1.1   0.6   1.0   0.6  -0.4  -0.8
pieces path         26.5  27.2  22.6  21.2  -3.9  -5.3   3.1   3.0   9.6   5.3  -1.9  -0.5  -8.9   2.2
pieces path share   -2.2  -3.4  -2.8  -3.0   2.1   0.6  -0.5  -1.1   0.5   0.2  -0.5  -0.2   2.8  -0.6
name                 7.7   2.9   3.8   2.5   5.8   4.3  -5.8  -5.2  -3.2   1.1   1.8   2.9   7.3  -4.4
name share           0.1   0.0   0.1  -0.1   0.0  -0.3   0.9   0.4   1.1   0.6   0.7   0.4  -0.8   0.1
name path            4.5   6.0  -6.9  -6.9  -1.0   0.8   5.5   4.5   8.9   1.9  -3.6  -3.6  -6.9   5.9
name path share      0.5   0.2   0.3   0.4   1.4   0.6  -0.1  -0.2   0.0   0.0   0.3   0.2   3.4  -0.2
latent               0.0   4.5   0.0   3.7   0.0  -0.5   0.0   3.4   0.0   9.2   0.0   6.3  -0.5   3.4
latent share         0.0   1.3   0.0   1.0   0.0   1.9   0.0   1.4   0.0   0.8   0.0   0.6  -0.4   0.9
latent path          0.0   2.9   0.0  -0.3   0.0   6.7   0.0   5.4   0.0   4.4   0.0   2.6   4.5   4.3
latent path share    0.0  -0.7   0.0  -0.5   0.0  -0.5   0.0  -1.1   0.0  -0.4   0.0  -0.3   0.9  -0.1
encoder              0.0   0.0  10.5   9.5   0.0   0.0   7.6   6.0   0.0   0.0  10.6   7.9   0.0   7.7
encoder share        0.0   0.0  -0.1  -0.4   0.0   0.0  -0.2  -0.3   0.0   0.0   0.4   0.2   0.0  -0.7
encoder path         0.0   0.0   3.7   4.2   0.0   0.0   7.9   7.1   0.0   0.0   4.4   3.5   0.0   7.3
encoder path share   0.0   0.0   0.2   0.3   0.0   0.0  -0.3  -0.4   0.0   0.0  -0.5  -0.5   0.0  -0.5
words mean         -18.7 -18.0 -11.7 -12.3  -9.0  -5.2  -5.7  -7.5  -7.4  -5.7  -0.6   1.0  -6.1  -6.9
words path mean     22.7  19.1   4.0   4.8  21.0  12.7   5.1   5.1   2.3  -4.5  -6.7 -12.1  16.6   5.7
"""


def prior_for(kind: Kind, embeddings: Collection[str]) -> dict[str, float]:
    header, *lines = _TABLE.strip().splitlines()
    columns = header.split()
    column = columns.index(kind[0] + EMBEDDINGS[tuple(embeddings)])
    rows = (line.rsplit(maxsplit=len(columns) - 1) for line in lines)
    place = BUILTIN_PLACE if kind == "builtin" else PLACE
    return {row[0]: float(row[column]) for row in rows} | {"place": place}
