"""Read users' files. A reader returns all of a file, or raises `InputError` with the place and the cause."""

from eliteplm.readers.examples import ExampleRecord, read_examples
from eliteplm.readers.files import InputFile
from eliteplm.readers.outputs import OutputRecord, read_outputs

__all__ = ["ExampleRecord", "InputFile", "OutputRecord", "read_examples", "read_outputs"]
