"""Filling the templates in assets/. All that users have named is escaped."""

from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from mutsift import __version__
from mutsift.errors import counted, some_of


def asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def percent(share: float) -> str:
    """To two digits, as dom.js writes it."""
    return f"{100 * share:.0f}%" if share >= 0.1 else f"{100 * share:.2g}%"


def probability(value: float) -> str:
    return ">0.99" if value >= 0.995 else "<0.01" if 0 < value < 0.005 else f"{value:.2f}"


def words(name: str) -> str:
    return name.replace("_", " ")


def filled(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__, "assets"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    environment.filters |= {each.__name__: each for each in (percent, probability, some_of, words)}
    environment.filters["count"] = "{:,.0f}".format
    shared = {"version": __version__, "style": asset("report.css"), "several": counted}
    return environment.get_template(template).render(shared | values)
