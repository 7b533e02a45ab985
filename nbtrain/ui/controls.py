"""A control for any typed option."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import ipywidgets as widgets
from traitlets import Unicode

from nbtrain.analyses.result import Choice, Control, Slider
from nbtrain.charts.ticks import round_step
from nbtrain.errors import NbtrainError
from nbtrain.options import Setting
from nbtrain.ui.style import html, text

OnChange = Callable[[Any], None]
_MOST_SLIDER_STEPS = 200


class TitledBox(widgets.Box):  # type: ignore[misc]
    """A box with a tooltip, since an input that has a label shows none of its own."""

    description = Unicode().tag(sync=True)  # the browser shows a tooltip only where this exists and is empty


class Field:
    """A labelled input with a tooltip. It calls back when the user changes it, and shows a refusal under itself.

    Attributes
    ----------
    widget : Widget
        What to display.
    input : Widget
        The input inside it.
    """

    def __init__(self, kind: Any, label: str, help: str, on_change: OnChange, **traits: Any) -> None:
        tooltip = help if len(label) < 14 else f"{label}: {help}"  # a long label may be cut short
        self.input = kind(description=text(label), description_allow_html=True, tooltip=tooltip, **traits)
        self.widget = TitledBox([self.input], tooltip=tooltip, _dom_classes=("nbtrain-field",))
        self._on_change = on_change
        self._quiet = False
        self.input.observe(self._changed, "value")

    @property
    def disabled(self) -> bool:
        """Whether the input is greyed out."""
        return bool(self.input.disabled)

    @disabled.setter
    def disabled(self, disabled: bool) -> None:
        self.input.disabled = disabled

    @property
    def refused(self) -> bool:
        """Whether what the user last entered was refused."""
        return any(message.value for message in self.widget.children[1:])

    def show(self, value: Any) -> None:
        """Show a value, without calling back."""
        with self._quietly():
            self._write(value)

    def _write(self, value: Any) -> None:
        self.input.value = value

    def _read(self) -> Any:
        return self.input.value

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        before, self._quiet = self._quiet, True
        try:
            yield
        finally:
            self._quiet = before

    def _changed(self, _: object) -> None:
        refusal = ""
        try:
            if not self._quiet:
                self._on_change(self._read())
        except NbtrainError as error:
            refusal = text(error)
        if len(self.widget.children) > 1:
            self.widget.children[1].value = refusal
        elif refusal:
            self.widget.children += (html("nbtrain-refusal", refusal),)


class Menu(Field):
    """A choice among values. One that is shown and is not among them joins them."""

    def __init__(self, label: str, help: str, on_change: OnChange, choice: Choice, unset: str = "auto") -> None:
        self._choices, self._unset = _including(choice), unset
        options = self._options()
        index = self._choices.index(_single(choice.value))
        super().__init__(widgets.Dropdown, label, help, on_change, options=options, value=index)

    def fit(self, choice: Choice) -> None:
        """Offer other values, without calling back."""
        with self._quietly():
            if (choices := _including(choice)) != self._choices:
                self._choices = choices
                self.input.options = self._options()
            self.input.value = choices.index(_single(choice.value))

    def _options(self) -> list[tuple[str, int]]:
        return [(self._unset if each is None else _spelt(each), index) for index, each in enumerate(self._choices)]

    def _write(self, value: Any) -> None:
        self.fit(Choice(value, self._choices))

    def _read(self) -> Any:
        return self._choices[self.input.value]


class Dial(Field):
    """A slider, whose number can also be typed."""

    def __init__(self, label: str, help: str, on_change: OnChange, slider: Slider, *, live: bool = True) -> None:
        kind = widgets.FloatLogSlider if slider.log else widgets.IntSlider if slider.whole else widgets.FloatSlider
        self._range = slider.low, slider.high
        self._shown = deque([slider.value], maxlen=8)
        super().__init__(kind, label, help, on_change, continuous_update=live, **_slider_traits(slider))

    def fit(self, slider: Slider) -> None:
        """Show a value in a range, without calling back. The range holds still through small changes."""
        (low, high), span = self._range, slider.high - slider.low
        drift = max(abs(slider.low - low), abs(slider.high - high))
        with self._quietly():
            if drift > 0.25 * span or (drift and slider.whole) or not low <= slider.value <= high:
                self._range = slider.low, slider.high
                with self.input.hold_sync(), self.input.hold_trait_notifications():
                    for name, value in _slider_traits(slider).items():
                        setattr(self.input, name, value)
                self._shown.append(slider.value)
            self._write(slider.value)

    def _write(self, value: Any) -> None:
        if not self._rounds_to(value, self.input.value):
            self._shown.append(value)
            self.input.value = value

    def _changed(self, change: object) -> None:
        # The browser rounds each value that it is given to a step, and reports that as if the user had moved it.
        if not (self._quiet or any(self._rounds_to(value, self.input.value) for value in self._shown)):
            self._shown.clear()
            super()._changed(change)

    def _rounds_to(self, value: float, other: float) -> bool:
        logarithmic = isinstance(self.input, widgets.FloatLogSlider) and value > 0
        return bool(abs(math.log10(value / other) if logarithmic else value - other) <= 0.501 * self.input.step)


class _Entry(Field):
    """Typed text: a number, a word, or several with commas."""

    def __init__(self, setting: Setting, value: Any, on_change: OnChange) -> None:
        self._setting = setting
        traits = {
            "value": self._typed(value),
            "placeholder": _unset(setting) if setting.optional or setting.many else "",
        }
        super().__init__(widgets.Text, *_words(setting), on_change, continuous_update=False, **traits)

    def _typed(self, value: Any) -> str:
        if value == () and self._setting.optional:
            return "none"
        return "" if value is None else ", ".join(map(_spelt, value if isinstance(value, tuple) else [value]))

    def _write(self, value: Any) -> None:
        self.input.value = self._typed(value)

    def _read(self) -> Any:
        setting, typed = self._setting, self.input.value.strip()
        if not typed:
            return None if setting.optional else () if setting.many else setting.default
        if not setting.many:
            return typed if setting.kinds == (str,) else _parsed(typed)
        words = re.split(r"[\s,;×]+|(?<=\d)x(?=\d)", typed.strip("()[]"))
        return () if typed == "none" else tuple(_parsed(word) for word in words if word)


class Selection(Field):
    """A choice of any number of names."""

    def __init__(self, label: str, help: str, on_change: OnChange, choice: Choice) -> None:
        columns = list(choice.choices)
        help += " Hold Ctrl or ⌘ to pick several, or to unpick one."
        super().__init__(widgets.SelectMultiple, label, help, on_change, options=columns, rows=min(len(columns), 5))
        self.show(choice.value)

    def fit(self, choice: Choice) -> None:
        """Offer other names, without calling back."""
        with self._quietly():
            if tuple(choice.choices) != tuple(self.input.options):
                self.input.options = tuple(choice.choices)
            self._write(choice.value)

    def _write(self, value: Any) -> None:
        self.input.value = [name for name in value or () if name in self.input.options]


def control(setting: Setting, value: Any, on_change: OnChange, columns: Sequence[str] = ()) -> Field:
    """Make the control that suits an option.

    Parameters
    ----------
    setting : Setting
        The option.
    value : object
        What to show at first.
    on_change : callable
        Called with each valid value that the user gives. An `NbtrainError` from it shows under the control.
    columns : sequence of str
        What to offer, if the option names columns.
    """

    def changed(given: Any) -> None:
        on_change(setting.check(given))

    option, kinds, none = setting.option, set(setting.kinds), [None] * setting.optional
    if option.columns and len(columns):
        if setting.many:
            return Selection(
                *_words(setting), lambda names: changed(names or (None if none else ())), Choice(value, columns)
            )
        return Menu(*_words(setting), changed, Choice(value, [*none, *columns]), _unset(setting))
    if kinds == {bool} and not setting.optional:
        return Field(widgets.Checkbox, *_words(setting), changed, value=value, indent=False)
    if kinds == {bool} or (setting.choices and not kinds & {int, float, str}):
        return Menu(*_words(setting), changed, Choice(value, [*none, *(setting.choices or (True, False))]))
    if not (option.low is None or option.high is None or option.log or setting.optional or setting.many):
        slider = Slider(value, option.low, option.high, whole=float not in kinds)
        if not setting.choices and option.high - option.low <= _MOST_SLIDER_STEPS:
            return Dial(*_words(setting), changed, slider, live=False)
    return _Entry(setting, value, changed)


def model_control(label: str, help: str, given: Control, on_change: OnChange) -> Menu | Selection | Dial:
    """Make the control for an option whose range depends on the model."""
    if isinstance(given, Slider):
        return Dial(label, help, on_change, given)
    if isinstance(given.value, tuple):
        return Selection(label, help, on_change, given)
    return Menu(label, help, on_change, given, "all" if label == "output" else "auto")


def button(
    label: str, tooltip: str, on_click: Callable[[], object], icon: str = "", primary: bool = False
) -> widgets.Button:
    """Make a button. `icon` is a Font Awesome name."""
    style = "primary" if primary else ""
    made = widgets.Button(
        description=label, tooltip=tooltip, icon=icon, button_style=style, _dom_classes=("nbtrain-button",)
    )
    made.on_click(lambda _: on_click())
    return made


def _words(setting: Setting) -> tuple[str, str]:
    return setting.name.replace("_", " "), setting.option.help


def _unset(setting: Setting) -> str:
    """Say what leaving an option out means: a choice made for the user, or just nothing."""
    return "auto" if setting.optional and (setting.many or re.search(r"\belse\b", setting.option.help)) else "none"


def _slider_traits(slider: Slider) -> dict[str, Any]:
    low, high = min(slider.low, slider.value), max(slider.high, slider.value)
    if slider.log:
        ends = {"min": math.log10(low), "max": math.log10(high)}
        return {**ends, "step": 0.02, "readout_format": ".3g", "value": slider.value}
    if slider.whole:
        return {"min": int(low), "max": int(high), "value": int(slider.value)}
    step = round_step(high - low or 1, 500)
    decimals = max(0, -math.floor(math.log10(step)))
    # Steps count from the low end, so that end is round. The high end may be the option's limit, and stays.
    ends = {"min": math.floor(low / step) * step, "max": high}
    style = f".{decimals}f" if decimals <= 6 and step < 1e5 else ".2e"
    return {**ends, "step": step, "readout_format": style, "value": slider.value}


def _including(choice: Choice) -> list[Any]:
    choices, value = list(choice.choices), _single(choice.value)
    return choices if value in choices else [*choices, value]


def _single(value: Any) -> Any:
    return value[0] if isinstance(value, tuple) and len(value) == 1 else value


def _spelt(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, tuple):
        return ", ".join(map(_spelt, value))
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _parsed(word: str) -> Any:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(word)
    return word
