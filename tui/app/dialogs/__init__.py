"""Everything that asks the user something. Imported on first use, to keep the first frame quick."""

from .flows import Dialogs

__all__ = ["Dialogs"]
