"""The dialogs that stand between the user and lost work: opening, saving and quitting."""

import os
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

from textual.screen import ModalScreen

from deltastep.engine.common.errors import counted, listed
from deltastep.engine.facade import chapters, describe, load

from ..host import Host
from .screens import Choice, Confirm, Dialog, Picker, Prompt

MOST_FILES = 200  # of the current folder, in the picker


class QuitQuestion(Confirm):
    """A second Ctrl+C answers it."""


class FileDialogs:
    def __init__(self, app: Host) -> None:
        self.app = app
        self.session = app.session
        self.changes = app.changes
        self.file = app.file

    async def _push(self, dialog: ModalScreen[None] | None) -> None:
        if dialog:
            self.session.playback.pause()
            await self.app.push_screen(dialog, lambda _: self.app.redraw())

    def _next(self, dialog: Dialog) -> None:
        """Show a dialog once the present one has closed."""
        self.app.call_later(self._push, dialog)

    def _unless_unsaved(
        self, verb: str, proceed: Callable[[], object], kind: type[Confirm] = Confirm
    ) -> Dialog | None:
        if not self.changes.has_unsaved_work:
            proceed()
            return None
        answers = {
            "s": ("save first", lambda: self._next(self._save(proceed))),
            "y": (f"{verb} without saving", proceed),
        }
        changed = listed(self.changes.unsaved_parts)
        question = f"Your changes to {changed} are not saved. {verb.capitalize()} all the same?"
        return kind("Unsaved work", question, answers)

    def _quit(self) -> Dialog | None:
        if isinstance(self.app.screen, QuitQuestion):
            self.app.quit_as_asked()
            return None
        return self._unless_unsaved("quit", self.app.quit_as_asked, QuitQuestion)

    def _open(self) -> Dialog:
        choices = [
            Choice(name, describe(name), group=title)
            for title, lessons in chapters().items()
            for name in lessons
        ]
        files = sorted(
            path.name
            for path in islice(Path().glob("*.y*ml"), MOST_FILES)
            if path.name.isprintable() and path.name[0] != "."
        )
        choices += [Choice(name, group="In this folder") for name in files]

        def open_(name: str) -> None:
            settings = self.app.settings if self.app.opens_picker else ()
            scenario = load(os.path.expanduser(name), settings)  # noqa: PTH111

            def proceed() -> None:
                self.file.open(scenario)
                self.app.opens_picker = False
                self.app.redraw()

            if question := self._unless_unsaved("open", proceed):
                self._next(question)

        return Picker(
            "deltastep: see how a network learns",
            "Choose a lesson; they are in the order of a course. Or type a file's path.",
            open_,
            choices=choices,
            filters=True,
        )

    def _save(self, then: Callable[[], object] = lambda: None) -> Dialog:
        session = self.session
        counts = {
            "edit": len(session.scenario.edits),
            "breakpoint": len(session.breakpoints),
            "tour stop": len(session.tour),
            "compared run": len(session.comparison.others),
            "applied change": len(self.changes.applied),
            "--set change": len(self.changes.stored.source.settings),
        }
        parts = [counted(count, noun) for noun, count in counts.items() if count]

        def save(text: str) -> None:
            self._write(Path(os.path.expanduser(text)), then)  # noqa: PTH111

        how = f"with its {listed(parts)}" if parts else "as it is"
        return Prompt("Save", f"The scenario is written {how}.", save, text=self.file.suggested_path())

    def _write(self, path: Path, then: Callable[[], object], over: bytes | None = None) -> None:
        from deltastep.engine.facade import WouldOverwrite

        try:
            self.file.save(path, over)
        except WouldOverwrite as conflict:
            answers: dict[str, tuple[str, Callable[[], object]]] = {
                "y": ("overwrite it", partial(self._write, path, then, conflict.found)),
                "a": ("another name", lambda: self._next(self._save(then))),
            }
            self._next(Confirm("Overwrite?", self._at_stake(path), answers))
        else:
            then()

    def _at_stake(self, path: Path) -> str:
        if not self.file.is_at(path):
            return f"{path} already exists."
        loss = f"{path.name} has changed on disk since it was read, and those changes would be lost."
        if self.changes.file_error:
            return f"{loss} They could not be reloaded."
        return f"{loss} Go back to reload it with your own work kept."
