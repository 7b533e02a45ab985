"""The templates of generated code and of the report."""

from typing import Any


def render(name: str, /, **values: Any) -> str:
    """Fill a template. In HTML, values are escaped; in code, the caller passes literals."""
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nbtrain.output"),
        autoescape=jinja2.select_autoescape(["html.jinja"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.get_template(f"{name}.jinja").render(values)
