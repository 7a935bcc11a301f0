"""Only a fresh check says "proved", and a verdict says what it rests on."""

import dataclasses
import decimal
import json
import subprocess
import sys
from pathlib import Path

import flint
import mpmath
import pytest

from rsa_exact import check, load, prove, symbol
from rsa_exact.checker.rules import Kernel
from rsa_exact.prover import argument, investigation
from rsa_exact.query.statement import Statement

ROOT = Path(__file__).parents[2]
INVERSE = "L1(scope=inverse | all-not)"
TRUE, FALSE = f"{INVERSE} > 0.6", f"{INVERSE} > 0.61"


def sabotage(monkeypatch, search):
    monkeypatch.setattr("rsa_exact.commands.prove.investigate", search)


def test_a_search_that_accepts_its_own_lemmas_proves_nothing(monkeypatch):
    class Credulous(Kernel):
        def conclude(self, witness):
            pass

    monkeypatch.setattr(argument, "Kernel", Credulous)
    proof = prove("scope", FALSE)
    assert proof.verdict == "undecided" and "checker did not confirm" in str(proof)
    assert (proof.certificate, proof.holds, proof.method) == (None, None, None)


def test_a_search_that_proves_another_claim_proves_nothing(monkeypatch):
    def search(statement, deadline, digits):
        findings = investigation.investigate(Statement(statement.source, TRUE), deadline, digits)
        return dataclasses.replace(findings, certificate=findings.certificate | {"claim": statement.text})

    sabotage(monkeypatch, search)
    assert prove("scope", TRUE)
    assert prove("scope", FALSE).verdict == "undecided"


def test_a_search_that_alters_its_statement_proves_nothing(monkeypatch):
    def search(statement, deadline, digits):
        statement.main = Statement(statement.source, TRUE).main
        return investigation.investigate(statement, deadline, digits)

    sabotage(monkeypatch, search)
    assert prove("scope", FALSE).verdict == "undecided"


def test_names_paths_and_settings(tmp_path):
    proof = prove("scope", FALSE, p_inverse=0.7)
    proof.save(tmp_path / "proof.json")
    assert json.loads((tmp_path / "proof.json").read_text()) == proof.certificate
    assert check("scope", FALSE, tmp_path / "proof.json", p_inverse=0.7).json()["verdict"] == "valid"
    assert not check("scope", FALSE, tmp_path / "proof.json")
    assert prove(ROOT / "examples" / "faces.csv", "L1(state=bare | face) > 1/4", alpha=1)


@pytest.mark.parametrize(
    ("model", "domain", "fixed"),
    [
        (load("scope"), (), {"p_inverse": "0.5"}),
        (load("scope", p_inverse="2/3", alpha=3), (), {"p_inverse": "2/3", "alpha": "3"}),
        (load("scope").replace(alpha=2), (), {"p_inverse": "0.5", "alpha": "2"}),
        (load("scope", p_inverse=symbol("p_inverse")), "p_inverse > 0.6", {}),
        (load("scope", alpha=2 * symbol("a")), (), {"p_inverse": "0.5", "alpha": "2*a"}),
        (load("scope", p_inverse=symbol("p_inverse")), "p_inverse = 0.6", {"p_inverse": "3/5"}),
    ],
)
@pytest.mark.parametrize("claim", [f"{INVERSE} > 1/2", f"{INVERSE} < 1/2"])
def test_every_verdict_states_what_was_fixed(model, domain, fixed, claim):
    proof = prove(model, claim, domain)
    for result in [proof, *([check(model, claim, proof.certificate, domain)] if proof else [])]:
        assert result.json()["fixed"] == fixed
        assert all(f"{name} = {text}" in str(result).partition("Fixed:")[2] for name, text in fixed.items())


def test_a_programs_own_alpha_is_stated(tmp_path):
    program = "var alpha = 2\nvar coin = function() { Infer(function() { flip(1/(1 + alpha)) }) }\n"
    (tmp_path / "coin.wppl").write_text(program)
    text = str(prove(tmp_path / "coin.wppl", "coin(true) < 1/2"))
    assert text.startswith("proved") and "Fixed: alpha = 2. The claim has no free parameter." in text


def test_the_settings_of_libraries_change_nothing(monkeypatch):
    def results():
        proofs = [
            prove("scope", f"increasing({INVERSE}, alpha)", digits=20),
            prove("scope", f"{INVERSE} > 3/5 - pi/1000"),
            prove("expensive-book", "increasing(E[L1(price | expensive)], cost)", cost=symbol("cost")),
        ]
        return [(proof.json(), proof.certificate) for proof in proofs]

    before = results()
    for name, value in {"cap": 2, "prec": 4, "pretty": False, "unicode": True}.items():
        monkeypatch.setattr(flint.ctx, name, value)
    monkeypatch.setattr(mpmath.iv, "dps", 2)
    coarse = decimal.Context(2, decimal.ROUND_UP, -3, 3, capitals=0, traps=list(decimal.getcontext().traps))
    with mpmath.workdps(2), decimal.localcontext(coarse):
        assert results() == before
    assert flint.ctx.cap == 2


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak memory as Linux gives it")
def test_a_deep_claim_stays_in_memory():
    script = (
        "import rsa_exact\n"
        "rsa_exact.prove('examples/faces.csv', 'L8(state=bare | face) > 1/4', timeout=5)\n"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"  # not the parent's
    )
    output = subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True, capture_output=True).stdout
    assert int(output) < 400_000
