"""Chains as plain dictionaries of `Fraction`s, built straight from their definitions."""

from collections import defaultdict
from fractions import Fraction


def entries(chain):
    return {x: chain.step(x) for x in chain.states}


def dense(chain):
    return [[chain[x, y] for y in chain.states] for x in chain.states]


def by_rule(states, step):
    result = {}
    for x in states:
        row = defaultdict(Fraction)
        for y, p in step(x):
            row[y] += p
        result[x] = {y: p for y, p in row.items() if p}
    return result


def heat_bath(weights):
    def step(x):
        for v in range(len(x)):
            alike = [y for y in weights if y[:v] == x[:v] and y[v + 1 :] == x[v + 1 :]]
            total = sum(weights[y] for y in alike)
            yield from ((y, Fraction(weights[y]) / total / len(x)) for y in alike)

    return by_rule(weights, step)


def symmetric_metropolis(weights, proposals):
    """`proposals(x)` lists equally likely moves; those outside `weights` are refused."""

    def step(x):
        moves = list(proposals(x))
        for y in moves:
            accept = min(1, Fraction(weights.get(y, 0)) / weights[x])
            yield y, Fraction(accept) / len(moves)
            yield x, Fraction(1 - accept) / len(moves)

    return by_rule(weights, step)


def normalised(weights):
    return {x: Fraction(w) / sum(weights.values()) for x, w in weights.items()}
