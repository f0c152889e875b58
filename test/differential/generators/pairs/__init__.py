"""Programs in which two features meet, and sometimes a third. Consecutive seeds walk through all pairs."""
import itertools

from .builds import Large, Sanitizers, UnoptimizedCallers
from .control import ComputedGoto, Coroutines, Setjmp, TailCalls
from .data import AlignedFields, ByValue, ComparedFields, Variadic
from .linkage import InlineFunctions, WeakFunctions
from .skeleton import Skeleton

FEATURES = [ByValue, TailCalls, Setjmp, ComputedGoto, Coroutines, WeakFunctions, InlineFunctions, AlignedFields,
            ComparedFields, UnoptimizedCallers, Variadic, Sanitizers, Large]
PAIRS = list(itertools.combinations(FEATURES, 2))


def write(rng, seed, target, at_run_time):
    """Another feature stands in for one that cannot work on the target or at run time."""
    possible = [one for one in FEATURES if one.works(target, at_run_time)]
    chosen = [one for one in PAIRS[seed % len(PAIRS)] if one in possible]
    count = 3 if rng.random() < 0.3 else 2
    chosen += rng.sample([one for one in possible if one not in chosen], count - len(chosen))
    return Skeleton(rng, chosen, target).program()
