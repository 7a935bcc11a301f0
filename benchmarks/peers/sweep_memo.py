"""The threshold model in memo, for many alphas at once: python sweep_memo.py DATA.json REPEATS."""

import json
import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
from memo import memo

jax.config.update("jax_enable_x64", True)
data = json.loads(Path(sys.argv[1]).read_text())
prices, weights, thresholds, alphas = (
    jnp.array(data[k]) for k in ("prices", "weights", "thresholds", "alphas")
)
Price, Theta, Utterance = jnp.arange(len(prices)), jnp.arange(len(thresholds)), jnp.arange(2)
Heard = jnp.arange(1)  # 0 is "expensive"


@jax.jit
def prior(price):
    return weights[price]


@jax.jit
def holds(utterance, price, theta):
    return (utterance == 1) | (prices[price] >= thresholds[theta])


@jax.jit
def score(utterance, understood, alpha):
    return jnp.where(utterance == 0, jnp.exp(-1.0), 1.0) * understood**alpha


@memo
def L0[u: Utterance, t: Theta, p: Price]():
    listener: knows(u, t)
    listener: chooses(p in Price, wpp=prior(p) * holds(u, p, t))
    return Pr[listener.p == p]


@memo
def L1[u: Heard, p: Price](alpha):
    listener: thinks[
        speaker : given(p in Price, wpp=prior(p)),
        speaker : given(t in Theta, wpp=1),
        speaker : chooses(u in Utterance, wpp=score(u, L0[u, t, p](), alpha)),
    ]
    listener: observes_that[speaker.u == 0]
    listener: knows(p)
    return listener[Pr[speaker.p == p]]


sweep = jax.jit(jax.vmap(lambda alpha: L1(alpha)[0]))
times = []
for _ in range(int(sys.argv[2])):
    start = time.perf_counter()
    table = sweep(alphas).block_until_ready()
    times.append(time.perf_counter() - start)
print(json.dumps({"seconds": min(times), "table": table.tolist()}))
