"""None, some or all of two objects, with any prior, and any cost for the word "all"."""

from rsa_exact import Model, load, symbol

w0, w1, w2, cost = map(symbol, ["w0", "w1", "w2", "cost"])

model: Model = load("scalar", n=2).replace(world={"state": {0: w0, 1: w1, 2: w2}}, cost={"all": cost})
