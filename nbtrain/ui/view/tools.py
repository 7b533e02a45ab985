"""The small buttons of a view: its help, its table, and saving."""

from collections.abc import Callable
from functools import partial

from nbtrain.analyses.analysis import Analysis
from nbtrain.analyses.result import Result
from nbtrain.charts import table_csv
from nbtrain.ui.controls import button
from nbtrain.ui.download import Downloads
from nbtrain.ui.style import box, html, text


class Tools:
    """The buttons, as `widget`, and the `help` that one of them unfolds."""

    def __init__(self, analysis: Analysis, on_reset: Callable[[], None], on_table: Callable[[], None]) -> None:
        self._analysis = analysis
        self._result: Result | None = None
        self._downloads = Downloads()
        self.help = html("nbtrain-help")
        self._reset = button("", "Put every option back to its default.", on_reset, "undo")
        self._table = button("", "Show or hide the numbers behind the figures.", on_table, "table")
        self._saves = {
            kind: button(kind.upper(), f"Save the {what} as {kind.upper()}.", partial(self._save, kind))
            for kind, what in (("png", "figures"), ("svg", "figures"), ("csv", "table"))
        }
        explain = button("", "Explain this view.", self._toggle_help, "question-circle")
        self.widget = box(
            "nbtrain-tools", self._reset, self._table, *self._saves.values(), explain, self._downloads.widget
        )

    def show(self, result: Result | None, *, changed: bool) -> None:
        """Serve a result, whose options may have been `changed` from their defaults."""
        self._result = result
        self._reset.disabled = not changed
        self._saves["csv"].disabled = result is None
        self._saves["png"].disabled = self._saves["svg"].disabled = not (result and result.charts)
        self._table.disabled = not (result and result.charts) or result.show_table

    def _toggle_help(self) -> None:
        paragraphs = (text(part.replace("`", "")) for part in self._analysis.help.split("\n\n"))
        self.help.value = "" if self.help.value else "".join(f"<p>{part}</p>" for part in paragraphs)

    def _save(self, kind: str) -> None:
        if self._result is None:
            return
        if kind == "csv":
            data = table_csv(self._result.table)
        else:
            from nbtrain.charts.static import png, svg  # matplotlib takes half a second to load

            data = png(self._result.charts) if kind == "png" else svg(self._result.charts).encode()
        self._downloads.offer(f"{self._analysis.name}.{kind}", data)
