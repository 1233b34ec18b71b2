"""The page as a user works it."""

import math

import numpy as np
import pytest

from boxscore.core.vocabulary import LOSSES, METRICS, supported

PHONE = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}


class Playground:
    def __init__(self, tab):
        self.tab = tab

    def settled(self):
        self.tab.wait_for_selector("#results[aria-busy=false]")
        return self

    def fields(self, side):
        return self.tab.locator(f"#{side}-fields input")

    def texts(self, side):
        return self.fields(side).evaluate_all("all => all.map(one => one.value)")

    def box(self, side):
        return [float(text) for text in self.texts(side)]

    def boxes(self):
        return self.box("pred"), self.box("target")

    def enter(self, format, pred, target):
        self.tab.select_option("#format", format)
        for side, box in (("pred", pred), ("target", target)):
            self.fields(side).first.fill(", ".join(map(str, box)))
            assert self.texts(side) == list(map(str, box))
        return self.settled()

    def choose(self, case, variant):
        self.tab.locator("#cases").select_option(case)
        self.tab.get_by_role("button", name=variant, exact=True).click()
        return self.settled()

    def rectangle(self, selector):
        """Its left, top, right and bottom on screen."""
        found = self.tab.locator(selector).evaluate("e => e.getBoundingClientRect().toJSON()")
        return [found[edge] for edge in ("left", "top", "right", "bottom")]

    def on_screen(self, x, y):
        """Where a user who reads the numbers on the grid would look for the point."""
        read = """all => [all[0], all.at(-1)].map(
            one => [+one.textContent, parseFloat(one.style.getPropertyValue("--at"))])"""
        left, top, right, _ = self.rectangle("#stage")
        point = []
        for axis, start, value in (("columns", left, x), ("rows", top, y)):
            (first, low), (last, high) = self.tab.locator(f"#{axis} span").evaluate_all(read)
            at = low + (high - low) * (value - first) / (last - first)
            point.append(start + at * (right - left) / 100)
        return point

    def swipe(self, *path):
        screen = self.tab.context.new_cdp_session(self.tab)
        for step, (x, y) in enumerate([self.on_screen(*point) for point in path]):
            kind = "touchMove" if step else "touchStart"
            touch = {"x": x, "y": y}
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [touch]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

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
            name: math.inf if text == "∞" else float(text.replace("−", "-").lstrip("<"))
            for name, text in self.column(kind).items()
            if text != "–"
        }

    def assert_shows(self, scores, losses, grades):
        for kind, values in (("score", scores), ("loss", losses)):
            # JSON has null for an infinite loss.
            expected = {name: math.inf if v is None else v for name, (v,) in values.items()}
            assert self.numbers(kind) == pytest.approx(expected, abs=5.01e-5)
        assert [self.tab.inner_text("#grade")] == list(grades)

    def assert_agrees_with(self, client):
        format = self.tab.input_value("#format")
        metrics, losses = (supported(names, format) for names in (METRICS, LOSSES))
        result = client.score(*self.boxes(), format=format, metrics=metrics, losses=losses)
        self.assert_shows(result.scores, result.losses, result.grades)

    def assert_has_no_numbers(self):
        assert self.numbers("score") == self.numbers("loss") == {}
        assert self.tab.inner_text("#grade") == "–"

    def assert_is_fitted(self):
        """Both boxes are on the stage, and fill half of its width or height."""
        stage, pred, target = map(self.rectangle, ("#stage", "#pred", "#target"))
        low, high = np.minimum(pred, target)[:2], np.maximum(pred, target)[2:]
        assert (low >= stage[:2]).all()
        assert (high <= stage[2:]).all()
        assert ((high - low) / np.subtract(stage[2:], stage[:2])).max() >= 0.5
