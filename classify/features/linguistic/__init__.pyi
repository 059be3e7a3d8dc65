from .names import LINGUISTIC_SETS as LINGUISTIC_SETS
from .sets import linguistic_set as linguistic_set
