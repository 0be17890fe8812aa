"""The baseline for the screen: the least that a Textual app can do."""

from textual.app import App
from textual.widgets import Static


class Counter(App):
    count = 0

    def compose(self):
        yield Static("update 0")

    def on_key(self, event):
        self.count += 1 if event.key == "right" else -1
        self.query_one(Static).update(f"update {self.count}")


if __name__ == "__main__":
    Counter().run()
