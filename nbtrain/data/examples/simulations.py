"""Example tables that are computed, each from a fixed seed."""

import numpy as np
import pandas as pd


def peaks(rows: int = 1500) -> pd.DataFrame:
    """Sample a smooth surface of three hills and two hollows, without noise."""
    x, y = np.random.default_rng(0).uniform(-3, 3, (2, rows)).round(4)
    z = (
        3 * (1 - x) ** 2 * np.exp(-(x**2) - (y + 1) ** 2)
        - 10 * (x / 5 - x**3 - y**5) * np.exp(-(x**2) - y**2)
        - np.exp(-((x + 1) ** 2) - y**2) / 3
    )
    return pd.DataFrame({"x": x, "y": y, "z": z.round(6)})


def spirals(rows: int = 800) -> pd.DataFrame:
    """Scatter points along two arms that wind round each other."""
    random = np.random.default_rng(0)
    second = random.permutation(rows) % 2
    radius = np.sqrt(random.uniform(0.01, 1, rows))  # the root spreads the points evenly along an arm
    angle = 3.5 * np.pi * radius + np.pi * second
    x, y = radius * np.array([np.cos(angle), np.sin(angle)]) + random.normal(0, 0.04, (2, rows))
    return pd.DataFrame({"x": x.round(4), "y": y.round(4), "arm": np.where(second, "second", "first")})


def returns(days: int = 3000) -> pd.DataFrame:
    """Simulate daily returns that follow the week's trend a little, and rebound from a large move."""
    warm_up = 50
    shocks = np.random.default_rng(0).standard_normal(days + warm_up)
    moves, variance = np.zeros(days + warm_up), 1.0
    for day in range(5, days + warm_up):
        variance = 0.05 + 0.85 * variance + 0.1 * variance * shocks[day - 1] ** 2
        trend = 0.25 * np.tanh(moves[day - 5 : day].sum() / 2)
        rebound = -0.3 * np.tanh(moves[day - 1] ** 3)
        moves[day] = np.sqrt(variance) * (trend + rebound + shocks[day])
    known = pd.Series(moves).shift(1)  # every input is known the evening before
    table = pd.DataFrame(
        {
            "return_1_day_ago_pct": known,
            "return_2_days_ago_pct": known.shift(1),
            "momentum_5_days_pct": known.rolling(5).sum(),
            "volatility_20_days_pct": known.rolling(20).std(),
            "up_share_14_days": (known > 0).rolling(14).mean(),
            "direction": np.where(moves > 0, "up", "down"),
        }
    )
    table = table.iloc[warm_up:].round(3).reset_index(drop=True)
    table.insert(0, "date", pd.bdate_range("2012-01-02", periods=days))
    return table


def maglev(samples: int = 2000) -> pd.DataFrame:
    """Integrate y'' = -g + (a i² / y - b y') / m, for a magnet held above an electromagnet."""
    gravity, field, friction, mass = 9.8, 15.0, 12.0, 3.0
    interval, substeps = 0.05, 50
    random = np.random.default_rng(0)
    # Levels held for both short and long spells show the transients and the steady states.
    currents = np.repeat(random.uniform(0.8, 4, samples).round(3), random.integers(2, 40, samples))[:samples]
    position, speed = field * float(currents[0]) ** 2 / (mass * gravity), 0.0
    positions = []
    for current in currents.tolist():
        positions.append(position)
        for _ in range(substeps):
            speed += interval / substeps * ((field * current**2 / position - friction * speed) / mass - gravity)
            position += interval / substeps * speed
    measured = np.array(positions) + random.normal(0, 0.005, samples)
    return pd.DataFrame({"current_a": currents, "position_cm": measured.round(4)})
