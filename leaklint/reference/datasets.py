"""Seeded, made-up data for the examples."""

import numpy as np
import pandas as pd
from scipy.special import expit

from leaklint.reference._base import Array

_PLAN_EFFECTS = {"annual": -1.0, "basic": 1.0, "family": -0.5, "monthly": 1.0, "premium": 0.0}
_SATISFACTION_EFFECTS = {"low": 0.5, "medium": 0.0, "high": -0.5}
_CITIES = 200
_PRAISE = "cheap clear easy fast friendly good great helpful reliable smooth"
_COMPLAINTS = "awful bad broken confusing costly late noisy poor rude slow"
_TOPICS = (
    "account app bill call contract coverage delivery email engineer line network offer phone "
    "price router service setup shop signal speed staff support upgrade website"
)
_WORDS_PER_REVIEW = 8


def make_customers(n_rows: int = 2000, *, seed: int = 0) -> pd.DataFrame:
    """Subscribers in the order that they joined, and whether each one left (`churned`).

    `age` (later customers are older), `income` (45% missing), `spend` and `visits` are numbers.
    `plan` and `city` (200, many of them rare) have no order; `satisfaction` has one. `review` is
    text. All of these say something of `churned`, but `postcode` (1,000 values) is pure noise.
    """
    rng = np.random.default_rng(seed)
    age = rng.normal(np.linspace(30, 50, n_rows), 8).clip(18).round()
    wealth, extravagance = rng.normal(size=(2, n_rows))
    visits = rng.poisson(4, n_rows)
    plan = pd.Series(rng.choice(list(_PLAN_EFFECTS), n_rows))
    satisfaction = pd.Series(rng.choice(list(_SATISFACTION_EFFECTS), n_rows))
    # Shuffled and given effects by a fixed seed, so that every sample is of the same world.
    world = np.random.default_rng(0)
    popularity = world.permutation(1 / np.arange(1, _CITIES + 1))
    city = rng.choice(_CITIES, n_rows, p=popularity / popularity.sum())
    log_odds = (
        (40 - age) / 10
        + (4 - visits) / 2
        + (extravagance - wealth) / 2
        + plan.map(_PLAN_EFFECTS)
        + satisfaction.map(_SATISFACTION_EFFECTS)
        + world.normal(size=_CITIES)[city]
    )
    churned = rng.random(n_rows) < expit(log_odds.to_numpy())
    income = np.round(50_000 * np.exp(wealth / 2), -2)
    return pd.DataFrame(
        {
            "age": age,
            "income": np.where(rng.random(n_rows) < 0.45, np.nan, income),
            "spend": np.round(2000 * np.exp(extravagance / 2), 2),
            "visits": visits,
            "plan": plan,
            "city": np.char.mod("city-%03d", city),
            "postcode": np.char.mod("P%03d", rng.integers(1000, size=n_rows)),
            "satisfaction": satisfaction,
            "review": _reviews(churned, rng),
            "churned": churned.astype(int),
        }
    )


def make_homes(n_rows: int = 2000, *, seed: int = 0) -> pd.DataFrame:
    """Homes that were sold. `area` and `age` explain about half of the variance of `price`."""
    rng = np.random.default_rng(seed)
    area = np.round(90 * np.exp(rng.normal(0, 0.3, n_rows)))
    age = rng.integers(80, size=n_rows)
    price = np.round(3000 * area * np.exp(rng.normal(-age / 300, 0.3)), -2)
    return pd.DataFrame({"area": area, "age": age, "price": price})


def make_quotes(n_rows: int = 2000, *, seed: int = 0) -> pd.DataFrame:
    """A share's `close` for each `day`, oldest first. It is a random walk: nothing predicts it."""
    rng = np.random.default_rng(seed)
    close = 100 * np.exp(rng.normal(0, 0.01, n_rows).cumsum())
    return pd.DataFrame({"day": pd.date_range("2020-01-01", periods=n_rows), "close": close})


def _reviews(churned: Array, rng: np.random.Generator) -> list[str]:
    shape = (len(churned), _WORDS_PER_REVIEW)
    praise, complaints, topics = (
        rng.choice(words.split(), shape) for words in (_PRAISE, _COMPLAINTS, _TOPICS)
    )
    complains = rng.random(shape) < np.where(churned, 0.7, 0.3)[:, np.newaxis]
    words = np.where(rng.random(shape) < 0.5, topics, np.where(complains, complaints, praise))
    return [" ".join(review) for review in words]
