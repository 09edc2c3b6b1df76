"""The manual's charts."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

matplotlib.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "herring", "font.size": 9})
METADATA = {"Date": None, "Creator": None, "Format": None, "Type": None}


def draw_ratios(ratios: dict[str, float], path: Path) -> None:
    figure = Figure(figsize=(7, 0.22 * len(ratios) + 0.9), layout="constrained")
    axes = figure.subplots()
    axes.bar_label(axes.barh(list(ratios), list(ratios.values()), color="#b5432f"), fmt="%.2f", padding=3)
    axes.axvline(1, color="#555555", linestyle="--")
    axes.set(xlim=(0, max(1.05, 1.1 * max(ratios.values()))), ylim=(len(ratios) - 0.4, -0.6))
    axes.set_xlabel("herring's time over the C++ solution's, without Python's start-up (lower is better)")
    figure.savefig(path, metadata=METADATA)


def draw_growth(seconds: dict[str, dict[int, float]], path: Path) -> None:
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    for work, by_size in seconds.items():
        axes.loglog(
            list(by_size), [1e6 * each for each in by_size.values()], "o-", label=work.replace("`", "")
        )
    axes.set(xlabel="elements", ylabel="microseconds a call")
    figure.legend(loc="outside right center")
    figure.savefig(path, metadata=METADATA)
