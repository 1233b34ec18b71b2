"""The page as a user works it."""

import math

import pytest

from boxscore.core.vocabulary import LOSSES, METRICS


class Playground:
    def __init__(self, tab):
        self.tab = tab

    def settled(self):
        self.tab.wait_for_selector("#results[aria-busy=false]")
        return self

    def fields(self, side):
        return self.tab.locator(f"#{side}-edges input")

    def box(self, side):
        return self.fields(side).evaluate_all("all => all.map(one => one.valueAsNumber)")

    def choose(self, case, variant):
        self.tab.get_by_label("Case").select_option(case)
        self.tab.get_by_role("button", name=variant, exact=True).click()
        return self.settled()

    def on_screen(self, x, y):
        stage = self.tab.locator("#stage").bounding_box()
        return stage["x"] + x * stage["width"] / 160, stage["y"] + y * stage["height"] / 120

    def drag(self, start, end):
        self.tab.mouse.move(*self.on_screen(*start))
        self.tab.mouse.down()
        self.tab.mouse.move(*self.on_screen(*end), steps=3)
        self.tab.mouse.up()

    def column(self, kind):
        """The text of each "score" or "loss" by metric."""
        read = "cells => cells.map(cell => [cell.parentElement.dataset.metric, cell.textContent])"
        return dict(self.settled().tab.locator(f"td.{kind}").evaluate_all(read))

    def numbers(self, kind):
        return {
            name: math.inf if text == "∞" else float(text.replace("−", "-"))
            for name, text in self.column(kind).items()
        }

    def assert_shows(self, scores, losses, grades):
        for kind, values in (("score", scores), ("loss", losses)):
            # JSON has null for an infinite loss.
            expected = {name: math.inf if v is None else v for name, (v,) in values.items()}
            assert self.numbers(kind) == pytest.approx(expected, abs=5.01e-5)
        assert [self.tab.inner_text("#grade")] == list(grades)

    def assert_agrees_with(self, client):
        boxes = self.box("pred"), self.box("target")
        result = client.score(*boxes, format="xyxy", metrics=METRICS, losses=LOSSES)
        self.assert_shows(result.scores, result.losses, result.grades)
