# The public names. Type checkers read this file, and so does the lazy loader.
from . import families as families, plots as plots
from .analyses.cover_times import (
    cover_time as cover_time,
    cover_times as cover_times,
    last_visited_distribution as last_visited_distribution,
)
from .analyses.products import product_chain as product_chain, tensor_product as tensor_product
from .analyses.properties import (
    is_doubly_stochastic as is_doubly_stochastic,
    is_lazy as is_lazy,
    is_monotone as is_monotone,
    is_reversible as is_reversible,
    is_symmetric as is_symmetric,
)
from .analyses.random_mappings import (
    RandomMapping as RandomMapping,
    random_mapping as random_mapping,
)
from .analyses.structure import (
    absorbing_states as absorbing_states,
    canonical_form as canonical_form,
    closed_classes as closed_classes,
    communicating_classes as communicating_classes,
    cyclic_classes as cyclic_classes,
    is_absorbing as is_absorbing,
    is_aperiodic as is_aperiodic,
    is_irreducible as is_irreducible,
    is_regular as is_regular,
    period as period,
    transient_states as transient_states,
)
from .analyses.transforms import lazy as lazy, time_reversal as time_reversal
from .budget import limits as limits
from .chain.core import Chain as Chain
from .chain.declarations import Lumping as Lumping, Structure as Structure
from .chain.results import Matrix as Matrix, Vector as Vector
from .errors import (
    ExactmixError as ExactmixError,
    InvalidInput as InvalidInput,
    TooLarge as TooLarge,
    Undecided as Undecided,
    Undefined as Undefined,
    UnknownState as UnknownState,
)
from .numbers.rational import Rational as Rational
from .numbers.reading import exact as exact
from .verification.relations import (
    Relation as Relation,
    at_least as at_least,
    at_most as at_most,
    equal as equal,
    greater_than as greater_than,
    less_than as less_than,
)
from .verification.statements import (
    Statement as Statement,
    by_effort as by_effort,
    statement as statement,
)
from .verification.trends import (
    Trend as Trend,
    approaching as approaching,
    falling as falling,
    rising as rising,
    settling as settling,
)
