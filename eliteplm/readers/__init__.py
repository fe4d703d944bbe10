"""Read users' files. A reader returns all of a file, or raises `InputError` with the place and the cause."""

from eliteplm.readers.examples import ExampleRecord, read_examples
from eliteplm.readers.files import InputFile
from eliteplm.readers.outputs import OutputRecord, read_outputs
from eliteplm.readers.rating_rows import RatingRecord
from eliteplm.readers.ratings import RatingsFile, read_ratings
from eliteplm.readers.scores import read_scores

__all__ = [
    "ExampleRecord",
    "InputFile",
    "OutputRecord",
    "RatingRecord",
    "RatingsFile",
    "read_examples",
    "read_outputs",
    "read_ratings",
    "read_scores",
]
