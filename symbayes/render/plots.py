"""Pictures. They need matplotlib, and use floating point: nothing here is part of a proof."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any

from symbayes.kernel.errors import InputError
from symbayes.render.curves import bulk, curve

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from symbayes.models.distributions import Distribution

FORMATS = ("png", "pdf", "svg")
GREY, BLUE = "#777777", "#1f5fa8"


def plot_counts(model: Any, prior: Distribution | None = None, sizes: Iterable[int] = (5, 20, 200)) -> Figure:
    """The law of the fraction of ones after each number of trials, closing in on the model's mixing law."""
    figure, axes = _figure()
    if prior is None:
        from symbayes import mixing_measure

        verdict = mixing_measure(model)
        prior = verdict.value if verdict.status == "proved" else None
    for n in sizes:
        if n < 1:
            raise InputError(f"a plot of counts needs at least one trial, not {n}")
        law = model.counts(n)
        heights = [(n + 1) * _number(law[s]) for s in range(n + 1)]
        axes.stairs(heights, [s / (n + 1) for s in range(n + 2)], linewidth=1.5, label=f"n = {n}")
    if prior is not None and prior.family != "Moments":
        top = axes.get_ylim()[1]
        _draw(axes, prior, 0, 1, "black", _label(prior))
        axes.set_ylim(0, top * 1.05)
    axes.set(xlim=(0, 1), xlabel="fraction of ones", ylabel="density")
    axes.legend(frameon=False)
    return figure


def plot_update(prior: Distribution | None, posterior: Distribution, name: str = "z") -> Figure:
    """A prior against its posterior. Their parameters must be numbers; an improper prior is left out."""
    figure, axes = _figure()
    laws = [("prior", prior, GREY)] if prior is not None and prior.proper else []
    laws.append(("posterior", posterior, BLUE))
    low, high = bulk(posterior)
    span = high - low
    for _, law, _ in laws:  # a vague prior must not squeeze the posterior into a spike
        start, end = bulk(law)
        low, high = min(low, max(start, low - 2 * span)), max(high, min(end, high + 2 * span))
    for role, law, color in laws:
        _draw(axes, law, low, high, color, f"{role}: {_label(law)}")
    axes.set(xlabel=_plain(name), ylabel="probability" if posterior.discrete else "density")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    return figure


def plot_forest(
    estimates: Mapping[str, tuple[Any, Any]], observed: Mapping[str, Any] | None = None, centre: Any = None
) -> Figure:
    """Each group's posterior (mean, sd) beside what it observed, a value or (value, se), to show the shrinkage."""
    figure, axes = _figure(height=min(1.4 + 0.42 * len(estimates), 60))
    for title, values, shift, style in (
        ("observed", observed or {}, -0.14, {"color": GREY, "markerfacecolor": "white"}),
        ("posterior mean ± sd", estimates, 0.14 if observed else 0, {"color": BLUE}),
    ):
        rows = [(row, values[label]) for row, label in enumerate(estimates) if label in values]
        pairs = [value if isinstance(value, tuple | list) else (value, 0) for _, value in rows]
        if pairs:
            middles, spreads = ([_number(pair[side]) for pair in pairs] for side in (0, 1))
            axes.errorbar(middles, [row + shift for row, _ in rows], xerr=spreads, fmt="o", label=title, **style)  # type: ignore[arg-type]
    if centre is not None:
        axes.axvline(_number(centre), color="black", linewidth=0.8, linestyle="--", label="common mean")
    axes.set_yticks(range(len(estimates)), list(map(_plain, estimates)))
    axes.invert_yaxis()
    figure.legend(frameon=False, loc="outside upper center", ncols=3)
    return figure


def picture_format(file: Path) -> str:
    """The format that a file's ending names, once it is known that a picture can be drawn."""
    if (ending := file.suffix[1:].lower()) not in FORMATS:
        raise InputError(f"the ending of {file} names no picture format: use .{', .'.join(FORMATS)}")
    _figure_class()
    return ending


def picture(figure: Figure, file: Path) -> bytes:
    content = BytesIO()
    figure.savefig(content, format=picture_format(file), dpi=150)
    return content.getvalue()


def _figure_class() -> type[Figure]:
    try:
        from matplotlib.figure import Figure
    except ImportError:
        raise InputError("plots need matplotlib: pip install matplotlib") from None

    class Plot(Figure):
        def _repr_png_(self) -> bytes:  # a notebook shows a bare Figure only once pyplot has been used
            return picture(self, Path("plot.png"))

    return Plot


def _figure(height: float = 3.8) -> tuple[Figure, Axes]:
    figure = _figure_class()(figsize=(6.4, height), layout="constrained")
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _number(value: Any) -> float:
    if symbols := getattr(value, "free_symbols", None):
        raise InputError(f"a plot needs numbers, but no value was given for {', '.join(sorted(map(str, symbols)))}")
    return float(value)


def _plain(text: str) -> str:
    return str(text).replace("$", r"\$")


def _label(law: Distribution) -> str:
    text = repr(law)
    if len(text) > 30 and all(getattr(value, "is_number", False) for value in law.parameters):
        text = f"{law.family}({', '.join(f'{float(value):.4g}' for value in law.parameters)})"
    return _plain(text if len(text) <= 60 else law.family)


def _draw(axes: Axes, law: Distribution, low: float, high: float, color: str, label: str) -> None:
    if law.family == "Atoms":  # weights are not densities, so they are drawn as shares of the picture's height
        places, weights = ([_number(atom[side]) for atom in law.parameters] for side in (0, 1))
        axes.vlines(places, 0, weights, color=color, label=label, transform=axes.get_xaxis_transform())
        return
    points, heights = curve(law, low, high)
    if law.discrete:
        axes.plot(points, heights, "o-", color=color, label=label, markersize=4, linewidth=0.6)
    else:
        axes.plot(points, heights, color=color, label=label, linewidth=1.8)
