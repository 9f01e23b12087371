"""Simulated tables whose columns keep a rule, each with a check that knows nothing of manifill.

A case takes a generator and a row count. It returns the columns, and a function that says which
rows of a table keep the rule.
"""

import numpy as np
import pandas as pd

CASES = {}
DAY = np.timedelta64(1, "D")


def case(make):
    CASES[make.__name__] = make
    return make


def table_of(name, n_rows=600, n_rare=60, n_noise=2, seed=0):
    """Add noise columns, and a rare class that is shifted in them."""
    rng = np.random.default_rng(seed)
    columns, keeps = CASES[name](rng, n_rows)
    y = rng.permutation(n_rows) < n_rare
    noise = {f"noise{j}": rng.normal(size=n_rows) + y for j in range(n_noise)}
    return pd.DataFrame(noise | columns), y.astype(int), keeps


def near(a, b, by=1e-9):
    """A gap breaks no rule."""
    return ~(abs(a - b) > by * 1.0001)


def with_gaps(rng, values, share=0.1):
    return np.where(rng.random(len(values)) < share, np.nan, values)


def money(rng, n, size=4):
    return rng.lognormal(size, 0.7, n).round(2)


@case
def whole_total(rng, n):
    a, b, c = rng.poisson([[8], [30], [90]], (3, n))
    return {"a": a, "total": a + b + c, "b": b, "c": c}, lambda t: t.a + t.b + t.c == t.total


@case
def total_of_twenty(rng, n):
    parts = {f"p{j}": rng.poisson(2 + j, n) for j in range(20)}
    return parts | {"total": sum(parts.values())}, lambda t: t[[*parts]].sum(axis=1) == t.total


@case
def seldom_refunded(rng, n):
    gross = money(rng, n)
    refund = (gross * rng.random(n) * (rng.random(n) < 0.08)).round(2)
    columns = {"gross": gross, "refund": refund, "net": (gross - refund).round(2)}
    return columns, lambda t: near(t.gross - t.refund, t.net) & (t.refund <= t.gross)


@case
def total_with_gaps(rng, n):
    a, b = money(rng, n), money(rng, n, 2)
    more = {f"x{j}": with_gaps(rng, rng.normal(size=n), 0.3) for j in range(12)}
    columns = {"a": with_gaps(rng, a), "b": with_gaps(rng, b), "total": with_gaps(rng, a + b)}
    return more | columns, lambda t: near(t.a + t.b, t.total)


@case
def total_with_a_flat_fee(rng, n):
    goods, fee = money(rng, n), rng.choice([0, 4.95], n)
    kinds = {f"kind{j}": rng.choice(list("pqrs"), n) for j in range(6)}
    columns = {"goods": goods, "fee": fee, "paid": (goods + fee).round(2)}
    return kinds | columns, lambda t: near(t.goods + t.fee, t.paid)


@case
def total_with_a_boolean(rng, n):
    goods, express = money(rng, n), rng.random(n) < 0.4
    columns = {"goods": goods, "express": express, "paid": (goods + 5 * express).round(2)}
    return columns, lambda t: near(t.goods + 5 * t.express, t.paid)


@case
def counts_and_their_shares(rng, n):
    a, b = rng.poisson([[20], [90]], (2, n))
    shares = {"of_a": (a / (a + b)).round(3), "of_b": (b / (a + b)).round(3)}
    columns = {"a": a, "b": b, "both": a + b} | shares
    return (
        columns,
        lambda t: (
            (t.a + t.b == t.both)
            & near(t.a / t.both, t.of_a, 5e-4)
            & near(t.b / t.both, t.of_b, 5e-4)
        ),
    )


@case
def total_in_single_precision(rng, n):
    a, b = rng.gamma(2, 50, (2, n)).astype(np.float32)
    return {"a": a, "b": b, "total": a + b}, lambda t: near(t.a + t.b, t.total, 1e-3)


@case
def weighted_score(rng, n):
    exam, work = rng.integers(20, 100, (2, n))
    columns = {"exam": exam, "work": work, "score": (0.7 * exam + 0.3 * work).round(1)}
    return columns, lambda t: near(0.7 * t.exam + 0.3 * t.work, t.score)


@case
def fahrenheit(rng, n):
    celsius = rng.normal(12, 9, n).round(1)
    columns = {"celsius": celsius, "fahrenheit": (1.8 * celsius + 32).round(1)}
    return columns, lambda t: near(1.8 * t.celsius + 32, t.fahrenheit, 0.05)


@case
def invoice(rng, n):
    price, count = money(rng, n, 3), rng.integers(1, 12, n)
    net = (price * count).round(2)
    tax = (net * 0.0825).round(2)
    columns = {"price": price, "n": count, "net": net, "tax": tax, "due": (net + tax).round(2)}
    return (
        columns,
        lambda t: (
            near(t.price * t.n, t.net)
            & near(t.net * 0.0825, t.tax, 0.005)
            & near(t.net + t.tax, t.due)
        ),
    )


@case
def shares_of_one(rng, n):
    shares = dict(zip("abcde", rng.dirichlet([0.5] * 5, n).T, strict=True))
    return shares, lambda t: near(t[[*shares]].sum(axis=1), 1) & (t[[*shares]] >= 0).all(axis=1)


@case
def rounded_percentages(rng, n):
    shares = dict(zip("abcd", (100 * rng.dirichlet([1, 2, 3, 4], n).T).round(1), strict=True))
    return shares, lambda t: near(t[[*shares]].sum(axis=1), 100, 0.2)


@case
def sparse_whole_shares(rng, n):
    counts = rng.multinomial(100, rng.dirichlet([0.2] * 8, n))
    shares = dict(zip("abcdefgh", counts.T, strict=True))
    return shares, lambda t: t[[*shares]].sum(axis=1) == 100


@case
def bills_with_scatter(rng, n):
    months, monthly = rng.integers(1, 73, n), rng.uniform(18, 120, n).round(2)
    total = (months * monthly * (1 + 0.2 * rng.normal(size=n) / np.sqrt(months + 3))).round(2)
    columns = {"months": months, "monthly": monthly, "total": total}
    return columns, lambda t: near(t.total / t.months / t.monthly, 1, 0.35)


@case
def signed_product_with_zeros(rng, n):
    count, change = rng.integers(0, 15, n), rng.normal(1, 3, n).round(2)
    columns = {"n": count, "change": change, "gain": (count * change).round(2)}
    return columns, lambda t: near(t.n * t.change, t.gain)


@case
def rounded_ratio(rng, n):
    debt, income = rng.lognormal(9, 0.8, n).round(), rng.lognormal(10.5, 0.5, n).round()
    columns = {"ratio": (debt / income).round(2), "debt": debt, "income": income}
    return columns, lambda t: near(t.debt / t.income, t.ratio, 0.005)


@case
def rate_of_small_counts(rng, n):
    views = rng.integers(5, 200, n)
    clicks = rng.binomial(views, rng.beta(1, 6, n))
    columns = {"views": views, "clicks": clicks, "rate": (100 * clicks / views).round(1)}
    return columns, lambda t: near(100 * t.clicks / t.views, t.rate, 0.05)


@case
def body_mass(rng, n):
    height, weight = rng.normal(170, 9, n).round(), rng.normal(75, 12, n).round(1)
    columns = {"height": height, "weight": weight, "bmi": (weight / (height / 100) ** 2).round(1)}
    return columns, lambda t: near(t.weight / (t.height / 100) ** 2, t.bmi, 0.05)


@case
def square(rng, n):
    x = rng.normal(1, 2, n)
    return {"x": x, "x2": x**2}, lambda t: near(t.x**2, t.x2)


@case
def unit_length(rng, n):
    rows = rng.normal(size=(12, n))
    axes = {f"e{j}": axis for j, axis in enumerate(rows / np.linalg.norm(rows, axis=0))}
    return axes, lambda t: near((t[[*axes]] ** 2).sum(axis=1), 1)


@case
def embedding_of_unit_length(rng, n):
    rows = rng.normal(size=(384, n))
    axes = {f"e{j}": axis for j, axis in enumerate(rows / np.linalg.norm(rows, axis=0))}
    return axes, lambda t: near((t[[*axes]] ** 2).sum(axis=1), 1)


@case
def sine_and_cosine(rng, n):
    angle = rng.uniform(0, 2 * np.pi, n)
    columns = {"s": np.sin(angle).round(4), "c": np.cos(angle).round(4)}
    return columns, lambda t: near(t.s**2 + t.c**2, 1, 3e-4)


@case
def hour_with_sine_and_cosine(rng, n):
    hour, turn = rng.integers(24, size=n), 2 * np.pi / 24
    columns = {"hour": hour, "s": np.sin(hour * turn), "c": np.cos(hour * turn)}
    return columns, lambda t: near(np.sin(t.hour * turn), t.s) & near(np.cos(t.hour * turn), t.c)


@case
def age_beside_two_dates(rng, n):
    born = np.datetime64("1940-01-01", "s") + rng.integers(22_000, size=n) * DAY
    seen = np.datetime64("2018-01-01", "s") + rng.integers(2000, size=n) * DAY
    columns = {"born": born, "seen": seen, "age": (seen - born) / DAY // 365.25}
    return columns, lambda t: (t.seen - t.born) / DAY // 365.25 == t.age


@case
def days_of_a_stay(rng, n):
    came, days = (
        np.datetime64("2024-01-01", "s") + rng.integers(400, size=n) * DAY,
        rng.poisson(4, n),
    )
    columns = {"came": came, "left": came + days * DAY, "days": days}
    return columns, lambda t: (t.left - t.came) / DAY == t.days


@case
def years_of_service(rng, n):
    working = rng.poisson(rng.gamma(2, 5, n))
    company = rng.binomial(working, rng.beta(1, 0.6, n))
    columns = {"role": rng.binomial(company, 0.6), "company": company, "working": working}
    return columns, lambda t: (t.role <= t.company) & (t.company <= t.working)


@case
def least_mean_and_most(rng, n):
    draws = rng.lognormal(rng.normal(3, 0.6, n), 0.3, (6, n))
    draws = np.where(rng.random(n) < 0.3, draws[0], draws)  # those with one purchase
    least, mean, most = (f(draws, axis=0).round(2) for f in (np.min, np.mean, np.max))
    return {"low": least, "mid": mean, "top": most}, lambda t: (t.low <= t.mid) & (t.mid <= t.top)


@case
def peak_of_many_readings(rng, n):
    readings = rng.normal(0, 2, (n, 40)) + rng.normal(0, 6, (n, 1))
    columns = {f"r{j}": column for j, column in enumerate(readings.T.round(1))}
    peak = readings.max(axis=1).round(1)
    return columns | {"peak": peak}, lambda t: t[[*columns]].max(axis=1) <= t.peak


@case
def strict_order_with_gaps(rng, n):
    start = rng.integers(60, size=n)
    columns = {"start": with_gaps(rng, start), "end": with_gaps(rng, start + rng.geometric(0.3, n))}
    return columns, lambda t: ~(t.start >= t.end)


@case
def under_one_of_a_few_limits(rng, n):
    limit = rng.choice([500, 1200, 5000, 12_500], n)
    kinds = {f"kind{j}": rng.choice(list("pqrs"), n) for j in range(6)}
    return kinds | {
        "used": (limit * rng.random(n)).round(2),
        "limit": limit,
    }, lambda t: t.used <= t.limit


def towns(rng, n, centres, size, weights=None):
    lat, lon = (rng.choice(centres, n, p=weights) + rng.normal(0, size, (n, 2))).round(4).T

    def in_town(t):
        offsets = t[["lat", "lon"]].to_numpy()[:, None] - centres
        return np.linalg.norm(offsets, axis=2).min(axis=1) < 4.5 * size

    return {"lat": lat, "lon": lon}, in_town


@case
def four_towns(rng, n):
    centres = [[48.86, 2.35], [45.76, 4.84], [43.3, 5.37], [43.6, 1.44]]
    return towns(rng, n, centres, 0.05, [0.6, 0.2, 0.15, 0.05])


@case
def towns_in_a_line(rng, n):
    return towns(rng, n, [[50, 1], [51, 2], [52, 3.1]], 0.08)


@case
def twenty_towns(rng, n):
    return towns(rng, n, rng.uniform(40, 46, (20, 2)), 0.06)


@case
def towns_that_share_latitudes(rng, n):
    return towns(rng, n, [[0, 0], [0, 1], [1, 0], [1, 2], [2, 1]], 0.09)


@case
def terms(rng, n):
    months = rng.choice([6, 12, 24, 36], n, p=[0.1, 0.4, 0.3, 0.2])
    return {"term": months}, lambda t: t.term.isin([6, 12, 24, 36])


@case
def doses(rng, n):
    sizes = [0.25, 0.5, 1, 2.5, 5, 7.5]
    return {"dose": with_gaps(rng, rng.choice(sizes, n))}, lambda t: t.dose.isin([*sizes, np.nan])


@case
def two_bands(rng, n):
    volts = rng.uniform(0, 30, n) + rng.choice([100, 215], n)
    return {"volts": volts}, lambda t: ~t.volts.between(130, 215)


@case
def business_days(rng, n):
    days = np.busday_offset("2021-01-04", rng.integers(900, size=n)).astype("M8[s]")
    return {"day": days}, lambda t: t.day.dt.day_of_week < 5


@case
def office_hours(rng, n):
    days = np.busday_offset("2024-01-01", rng.integers(250, size=n)).astype("M8[s]")
    stamps = pd.Series(days + rng.integers(9 * 3600, 17 * 3600, n)).dt.tz_localize("Europe/Paris")
    return {
        "stamp": stamps
    }, lambda t: (t.stamp.dt.day_of_week < 5) & t.stamp.dt.hour.between(9, 16)


@case
def flag_past_a_limit(rng, n):
    amount = money(rng, n)
    kinds = {f"kind{j}": rng.choice(list("pqrs"), n) for j in range(6)}
    return kinds | {"amount": amount, "big": amount > 150}, lambda t: t.big == (t.amount > 150)


@case
def flag_outside_two_limits(rng, n):
    level = rng.normal(100, 15, n).round()
    columns = {"level": level, "odd": (abs(level - 100) > 20).astype(int)}
    return columns, lambda t: t.odd == (abs(t.level - 100) > 20)


@case
def flag_past_another_column(rng, n):
    spent, budget = money(rng, n), money(rng, n, 4.7)
    columns = {"spent": spent, "budget": budget, "over": np.where(spent > budget, "yes", "no")}
    return columns, lambda t: (t.over == "yes") == (t.spent > t.budget)


@case
def named_bands(rng, n):
    names, age = np.array(["child", "young", "adult", "senior", "old"]), rng.gamma(6, 7, n).round()
    edges = [18, 30, 65, 85]
    columns = {"age": age, "band": names[np.digitize(age, edges)]}
    return columns, lambda t: t.band == names[np.digitize(t.age, edges)]


@case
def numbered_bands(rng, n):
    income, edges = money(rng, n), [30, 50, 80, 150]
    columns = {"income": income, "band": np.digitize(income, edges)}
    return columns, lambda t: t.band == np.digitize(t.income, edges)


@case
def cents_with_odd_cells(rng, n):
    price = money(rng, n) + (np.arange(n) % 120 == 0) * rng.random(n) / 100
    return {"price": price}, lambda t: near(t.price, t.price.round(2))


@case
def fives_with_odd_cells(rng, n):
    minutes = 5 * rng.integers(1, 200, n) + (np.arange(n) % 120 == 0) * rng.integers(1, 5, n)
    return {"minutes": minutes}, lambda t: t.minutes % 5 == 0
