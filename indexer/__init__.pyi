from .index import Index as Index
from .markup import Page as Page
from .markup import extract_text as extract_text
