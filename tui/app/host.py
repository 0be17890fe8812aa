"""What a dialog may ask of the app."""

from collections.abc import Sequence

from textual.app import App

from ..state.changes import Changes
from ..state.scenario_file import ScenarioFile
from ..state.session import Session


class Host(App[None]):
    session: Session
    changes: Changes
    file: ScenarioFile
    settings: Sequence[str]  # from --set, for the first scenario that is picked
    opens_picker: bool
    has_user_quit = False  # any other end leaves unsaved work to be rescued

    def quit_as_asked(self) -> None:
        self.has_user_quit = True
        self.exit()

    def redraw(self) -> None:
        raise NotImplementedError

    async def action_do(self, name: str) -> None:
        raise NotImplementedError
