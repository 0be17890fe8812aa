"""The Textual app: its keys, its one widget and its dialogs."""
