"""A grid of models on several processes. Exact results pickle, so each comes back with alpha still free."""

from fractions import Fraction

from joblib import Parallel, delayed

from rsa_exact import load


def posterior(p_inverse):
    return load("scope", p_inverse=p_inverse).query("L1(scope | all-not)")


if __name__ == "__main__":
    priors = [Fraction(quarters, 4) for quarters in (1, 2, 3)]
    for prior, scope in zip(priors, Parallel(n_jobs=2)(map(delayed(posterior), priors))):
        for alpha in (1, 2, 4):
            print(f"p_inverse={prior}  alpha={alpha}  {scope.subs(alpha=alpha).decimals()['inverse']}")
