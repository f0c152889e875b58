"""The places at which a feature can put its parts into the skeleton."""
from dataclasses import dataclass
from typing import Optional


@dataclass
class Handler:
    """An instruction of the interpreter. One program has it at most limit times."""
    code: str
    limit: Optional[int] = None


@dataclass
class Write:
    """Statements that change a variable. It gets a constant between before and change, and is read before after.

    If the value that it ends with is unspecified, outcome is an expression for that value.
    """
    change: str
    before: str = ""
    after: str = ""
    outcome: Optional[str] = None


class Feature:
    """A method gives None if the feature has nothing for that place. Parts get their own parts from the skeleton.

    Terms and statements may use the checksum h and the machine m.
    """

    @staticmethod
    def works(target, at_run_time):
        return True

    def __init__(self, skeleton):
        """Settles the form of the program, and declares types and fields. It must not ask for parts yet."""
        self.s, self.rng = skeleton, skeleton.rng

    def term(self):
        """An unsigned expression that changes nothing."""

    def effect(self):
        """A statement that is valid in any function."""

    def write(self, place):
        """A Write to an unsigned variable."""

    def scene(self):
        """A statement for a caller."""

    def linkage(self):
        """The linkage of a function that could have any."""

    def handlers(self):
        """Instructions, which may also use the cursor PC and the interpreter's locals."""
        return []

    def dispatch(self, handlers):
        """The interpreter's loop."""

    def around_run(self, lines):
        return lines

    def around_scene(self, lines):
        return lines

    def finish(self):
        """Adds programs and trials, once the instructions are numbered."""
