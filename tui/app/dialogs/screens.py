"""The kinds of dialog. User text reaches them as Content, so it is never read as markup."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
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

from deltastep.engine.common.errors import InputError
from deltastep.engine.files.reading.text import printable

from ..host import Host

NEWLINE = " ⏎ "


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
        box.border_title, box.border_subtitle = Content(title), Content(keys)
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
        self.heading, self.text = title, text

    def compose(self) -> ComposeResult:
        yield self.titled(VerticalScroll(Static(self.text)), self.heading, "↑ ↓ scroll · Esc close")


class Confirm(Dialog):
    def __init__(
        self, title: str, question: str, answers: dict[str, tuple[str, Callable[[], object]]]
    ) -> None:
        super().__init__()
        self.heading, self.question, self.answers = title, question, answers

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


class Completer(Suggester):
    """Completes the name that is being typed."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(case_sensitive=True)
        self.names = names

    async def get_suggestion(self, value: str) -> str | None:
        word = re.search(r"(?<![\w.])[^\W\d][\w.]*$", value[-100:])
        match = next((name for name in self.names if word and name.startswith(word[0])), None)
        return value + match[len(word[0]) :] if word and match else None


class Field(Input):
    def _on_paste(self, event: events.Paste) -> None:
        # Input would keep the first line alone.
        self.replace(NEWLINE.join(map(printable, event.text.strip("\r\n").splitlines())), *self.selection)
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
        self.heading, self.hint, self.accept, self.preview = title, hint, accept, preview
        self.choices, self.shown, self.filters = list(choices), list(choices), filters
        self.field = Field(text, suggester=Completer(names) if names else None)
        self.options, self.remark = OptionList(), Static(Content(hint), id="hint")
        self.options.can_focus, self.options.display, self.field.cursor_blink = False, bool(choices), False

    def compose(self) -> ComposeResult:
        keys = [
            "Enter ok",
            *["↑ ↓ choose"] * bool(self.choices),
            *["Tab complete"] * bool(self.field.suggester),
            "Esc close",
        ]
        yield self.titled(Vertical(self.remark, self.field, self.options), self.heading, " · ".join(keys))

    def on_mount(self) -> None:
        self._list_choices()
        self.set_focus(self.field)

    def _list_choices(self) -> None:
        typed = self.field.value.strip().lower() if self.filters else ""
        self.shown = sorted(
            (c for c in self.choices if typed in f"{c.text} {c.about}".lower()),
            key=lambda c: bool(typed) and not c.text.lower().startswith(typed),
        )
        width = min(max((len(choice.text) for choice in self.choices), default=0), 40) + 2
        self.options.set_options(
            Content.assemble((c.mark, "$success"), f"{c.text:<{width - 1}} ", (c.about, "$foreground 70%"))
            for c in self.shown
        )
        self.options.highlighted = 0 if self.filters and self.shown else None

    def say(self, text: str, is_error: bool = False) -> None:
        self.remark.update(Content(text))
        self.remark.set_class(is_error, "error")

    def action_choose(self, by: int) -> None:
        at = self.options.highlighted
        if self.shown:
            self.options.highlighted = min(max(0 if at is None else at + by, 0), len(self.shown) - 1)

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

    def _take(self, choice: Choice) -> None:
        if choice.fills_in:
            self.field.value, self.options.highlighted = choice.text, None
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
        self.say("\n".join(lines[:4]), is_error=True)


class Picker(Prompt):
    """A prompt that is mostly its list, and fills the screen."""
