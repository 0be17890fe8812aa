"""The kinds of dialog. User text reaches them as Content, so it is never read as markup."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import ClassVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical, VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, OptionList, Static
from textual.widgets.input import Selection
from textual.widgets.option_list import Option

from deltastep.engine.common.errors import InputError
from deltastep.engine.facade import printable

from ..host import Host

NEWLINE = " ⏎ "
LONGEST_NAME = 100  # characters that completion looks back over
WIDEST_CHOICE = 40  # a longer one pushes only its own description aside
MOST_ERROR_LINES = 4


def on_one_line(pasted: str) -> str:
    return NEWLINE.join(map(printable, pasted.splitlines()))


class Dialog(ModalScreen[None]):
    CSS = Path(__file__).with_name("dialog.tcss").read_text(encoding="utf-8")
    SCOPED_CSS = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", priority=True)]

    @property
    def host(self) -> Host:
        return cast(Host, self.app)

    def close_and(self, work: Callable[[], object]) -> None:
        post = self.host.session.post  # which survives a failure, and redraws
        self.dismiss()
        post(work)

    def titled(self, box: Widget, title: str, keys: str) -> Widget:
        box.border_title = Content(title)
        box.border_subtitle = Content(keys)
        box.add_class("box")
        return box

    def action_close(self) -> None:
        if self.is_active:
            self.dismiss()

    def on_click(self, event: events.Click) -> None:
        if event.widget is self:
            self.action_close()


class Reader(Dialog):
    """Text to read."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter,q,question_mark", "close", priority=True)]

    def __init__(self, title: str, text: Content) -> None:
        super().__init__()
        self.heading = title
        self.text = text

    def compose(self) -> ComposeResult:
        yield self.titled(VerticalScroll(Static(self.text)), self.heading, "↑ ↓ scroll · Esc close")


class Confirm(Dialog):
    def __init__(
        self, title: str, question: str, answers: dict[str, tuple[str, Callable[[], object]]]
    ) -> None:
        super().__init__()
        self.heading = title
        self.question = question
        self.answers = answers

    def compose(self) -> ComposeResult:
        keys = [*((key, label) for key, (label, _) in self.answers.items()), ("Esc", "go back")]
        hints = Content("   ").join(
            Content.assemble((key, "bold $primary"), f" {label}") for key, label in keys
        )
        yield self.titled(Vertical(Static(Content(self.question)), Static(hints)), self.heading, "")

    def on_key(self, event: events.Key) -> None:
        key = event.key.lower()
        if self.is_active and key in self.answers:
            self.close_and(self.answers[key][1])
        elif key == "n":
            self.action_close()


@dataclass(frozen=True)
class Choice:
    text: str
    about: str = ""
    fills_in: bool = False  # it goes into the field to be changed, and is not taken as it stands
    mark: str = " "
    group: str = ""  # a heading over the choices that share it


class Completer(Suggester):
    """Completes the name that is being typed."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(case_sensitive=True)
        self.names = names

    async def get_suggestion(self, value: str) -> str | None:
        word = re.search(r"(?<![\w.])[^\W\d][\w.]*$", value[-LONGEST_NAME:])
        match = next((name for name in self.names if word and name.startswith(word[0])), None)
        return value + match[len(word[0]) :] if word and match else None


class Field(Input):
    def _on_paste(self, event: events.Paste) -> None:
        # Input would keep the first line alone.
        self.replace(on_one_line(event.text.strip("\r\n")), *self.selection)
        event.prevent_default().stop()


class Prompt(Dialog):
    """A line to type, with ready choices below it. `accept` raises InputError to turn the text down."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("down", "choose(1)"),
        Binding("up", "choose(-1)"),
        Binding("pagedown", "choose(10)"),
        Binding("pageup", "choose(-10)"),
        Binding("tab", "complete"),
    ]
    AUTO_FOCUS = "Field"

    def __init__(
        self,
        title: str,
        hint: str,
        accept: Callable[[str], object],
        *,
        text: str = "",
        choices: Sequence[Choice] = (),
        names: Sequence[str] = (),
        preview: Callable[[str], object] | None = None,
        filters: bool = False,
    ) -> None:
        super().__init__()
        self.heading = title
        self.hint = hint
        self.accept = accept
        self.preview = preview
        self.filters = filters
        self.choices = list(choices)
        self.shown: list[Choice | None] = []  # for each line of the list; a heading is no choice
        self.remark = Static(Content(hint), id="hint")
        self.field = Field(text, suggester=Completer(names) if names else None)
        self.field.cursor_blink = False
        self.options = OptionList()
        self.options.can_focus = False
        self.options.display = bool(choices)

    def compose(self) -> ComposeResult:
        keys = ["Enter ok"]
        if self.choices:
            keys.append("↑ ↓ choose")
        if self.field.suggester:
            keys.append("Tab complete")
        keys.append("Esc close")
        yield self.titled(Vertical(self.remark, self.field, self.options), self.heading, " · ".join(keys))

    def on_mount(self) -> None:
        self._list_choices()
        self.set_focus(self.field)

    def _matching(self, typed: str) -> list[Choice]:
        """Those that start with the text come first."""
        found = [each for each in self.choices if typed in f"{each.text} {each.about} {each.group}".lower()]
        return sorted(found, key=lambda choice: not choice.text.lower().startswith(typed))

    def _list_choices(self) -> None:
        typed = self.field.value.strip().lower() if self.filters else ""
        width = min(max((len(choice.text) for choice in self.choices), default=0), WIDEST_CHOICE) + 1
        options = []
        self.shown = []
        for group, choices in groupby(self._matching(typed), lambda choice: choice.group):
            if group and not typed:
                options.append(Option(Content.styled(group, "bold $primary"), disabled=True))
                self.shown.append(None)
            for choice in choices:
                parts = (
                    (choice.mark, "$success"),
                    f"{choice.text:<{width}} ",
                    (choice.about, "$foreground 70%"),
                )
                options.append(Option(Content.assemble(*parts)))
                self.shown.append(choice)
        self.options.set_options(options)
        self.options.highlighted = None
        if self.filters:
            self.action_choose(0)

    def say(self, text: str, is_error: bool = False) -> None:
        self.remark.update(Content(text))
        self.remark.set_class(is_error, "error")

    def action_choose(self, by: int) -> None:
        lines = [line for line, choice in enumerate(self.shown) if choice]
        if not lines:
            return
        highlighted = self.options.highlighted
        place = 0 if highlighted is None else lines.index(highlighted) + by
        self.options.highlighted = lines[min(max(place, 0), len(lines) - 1)]
        if place <= 0:
            self.options.scroll_home(animate=False)  # to show the first heading too

    def action_complete(self) -> None:
        self.field.action_cursor_right()

    def on_input_changed(self) -> None:
        self._list_choices()
        self.say(self.hint)
        try:
            if self.preview:
                self.preview(self.field.value)
        except InputError:
            pass  # it is still being typed
        except Exception as error:
            self._turn_down(error)

    def on_input_submitted(self) -> None:
        if self.options.highlighted is not None:
            self._take(self.shown[self.options.highlighted])
        elif self.field.value.strip():
            self._submit(self.field.value)
        else:
            self.action_close()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option_index < len(self.shown):
            self._take(self.shown[event.option_index])

    def _take(self, choice: Choice | None) -> None:
        if choice is None:
            return
        if choice.fills_in:
            self.field.value = choice.text
            self.options.highlighted = None
            self.field.selection = Selection(choice.text.rfind(" ") + 1, len(choice.text))
        else:
            self._submit(choice.text)

    def _submit(self, text: str) -> None:
        if not self.is_active:
            return
        try:
            self.accept(text.replace(NEWLINE, "\n").strip())
        except Exception as error:
            self._turn_down(error)
        else:
            self.dismiss()

    def _turn_down(self, error: Exception) -> None:
        lines = self.host.session.explain_failure(error).splitlines()
        self.say("\n".join(lines[:MOST_ERROR_LINES]), is_error=True)


class Picker(Prompt):
    """A prompt that is mostly its list, and fills the screen."""
