from tests.browsers import firefox
from tests.servers import eventually

IOU = "#results[aria-busy=false] [data-metric=iou] .score"


def test_typing_dragging_and_going_back(program, server):
    def wait_for(selector, text):
        read = f"document.querySelector('{selector}')?.textContent ?? ''"
        eventually(lambda: text in tab.evaluate(read))

    with firefox(program) as tab:
        tab.goto(f"{server.url}/#xywh/0,0,1280,720/0,0,1280,720")
        width = "#pred-fields label:nth-of-type(3) input"
        tab.fill(width, "-1")
        wait_for("#fault", "Prediction has a negative width")
        tab.fill(width, "640")
        wait_for(IOU, "0.5000")

        pred = tab.evaluate("document.getElementById('pred').getBoundingClientRect().toJSON()")
        middle = pred["top"] + pred["height"] / 2
        tab.drag((pred["right"], middle), (pred["left"] - 20, middle))
        wait_for(IOU, "0.0000")
        tab.fill(width, "320")
        tab.click("header a")
        eventually(lambda: tab.send("GetCurrentURL").endswith("openapi.json"))
        for move in ("Back", "Refresh"):
            tab.send(move)
            wait_for(IOU, "0.2500")
            assert tab.evaluate(f"document.querySelector('{width}').value") == "320"
