"""A large model's results are derived when they are read."""

import threading

from rsa_exact import Model
from rsa_exact.distributions.deferred import Deferred


def test_threads_do_not_wait_for_each_other_over_a_large_model():
    """One holds the model and reads a result, while the other reads a result that needs the model."""
    model = Model({"s": range(100)}, range(60), lambda utterance, s: s >= utterance, alpha=1)
    is_reading, found = threading.Event(), []
    waiting = Deferred(1, lambda: is_reading.set() or [model.L0(0)[0]])

    def hold():
        with model._lock:
            reader.start()
            is_reading.wait()
            found.append(model.L1(59)[0])

    reader, holder = (threading.Thread(target=work, daemon=True) for work in (lambda: waiting[0], hold))
    holder.start()
    holder.join(120)
    assert found == [0]
