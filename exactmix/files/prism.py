"""The explicit files of PRISM and Storm: transitions in .tra, and labels in .lab."""

import re
from collections.abc import Callable, Iterator

from exactmix.chain.base import Labels
from exactmix.chain.core import Chain
from exactmix.chain.rates import RateChain
from exactmix.errors import InvalidInput, brief
from exactmix.files.options import Options
from exactmix.files.transitions import chain_of, options_for, other_model, read_indices, read_size

_KIND = re.compile(r"\s*#\s*Transitions \((\w+)\)")
_DECLARED = re.compile(r'([0-9]+)="([^"]*)"')
_ANY_SIZE = 2**62


def read_tra(text: str, options: Options, labels: Callable[[int], Labels]) -> Chain | RateChain:
    """Read transitions, one to a line or one row to a line, under either tool's header."""
    if kind := _KIND.match(text):
        options = options_for(kind[1], options)
    body = _lines(text)
    _, header = next(body, (0, []))
    if not header:
        raise InvalidInput("there are no transitions")
    is_storm = len(header) == 1 and header[0].isalpha()
    if is_storm:
        options = options_for(header[0], options)
    elif len(header) not in (2, 3) or not all(map(str.isdecimal, header)):
        raise InvalidInput(
            "the first line must be dtmc, ctmc or the numbers of states and of transitions; "
            f"it is {brief(' '.join(header))}"
        )
    elif len(header) == 3:
        raise other_model("MDP")
    size = _ANY_SIZE if is_storm else read_size(header[0])

    moves = [move for number, words in body for move in _moves(number, words)]
    if not moves:
        raise InvalidInput("there are no transitions")
    if not is_storm and header[1].lstrip("0") != str(len(moves)):
        raise InvalidInput(
            f"the first line promises {header[1][:20]} transitions, and there are {len(moves)}"
        )
    froms, tos, texts = zip(*moves)
    sources, targets = read_indices(froms, size), read_indices(tos, size)
    if is_storm:
        size = read_size(str(max(sources.max(), targets.max()) + 1))
    return chain_of(size, sources, targets, texts, options, labels(size))


def read_lab(text: str, size: int) -> Labels:
    """Read labels, which PRISM refers to by number and Storm by name."""
    declaration, is_storm, rest = text.partition("#END")
    if is_storm:
        names = {name: name for name in declaration.replace("#DECLARATION", "").split()}
    else:
        names, rest = dict(_DECLARED.findall(text)), _DECLARED.sub("", text)
    members: dict[str, list[str]] = {name: [] for name in names.values()}
    for _, (state, *keys) in _lines(rest.replace(":", " ")):
        for key in keys:
            if key not in names:
                raise InvalidInput(f"state {brief(state)} has the undeclared label {brief(key)}")
            members[names[key]].append(state)
    return {name: frozenset(read_indices(x, size).tolist()) for name, x in members.items()}


def _lines(text: str) -> Iterator[tuple[int, list[str]]]:
    numbered = enumerate((line.partition("#")[0].split() for line in text.split("\n")), 1)
    return ((number, words) for number, words in numbered if words)


def _moves(number: int, words: list[str]) -> list[tuple[str, str, str]]:
    """The source, target and entry of each transition on a line. Names of actions are dropped."""
    source, *rest = words
    if rest and all(":" in word for word in rest):
        return [(source, word.split(":")[1], word.split(":")[0]) for word in rest]
    if len(rest) < 2:
        raise InvalidInput(
            f"line {number} must be `source target probability`, not {brief(' '.join(words))}"
        )
    target, *entry = rest
    if len(entry) > 1 and entry[-1].isidentifier() and entry[-2][-1] not in "+-*/^(":
        entry.pop()
    return [(source, target, " ".join(entry))]
