"""What a reviewer does on a page, and what they see there."""

import csv
import io


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def listed(page):
    return page.locator("article li:visible").all_inner_texts()


def column(page, table, at=1):
    return page.locator(f"[aria-label^='{table}'] td:nth-child({at})").all_inner_texts()


def progress(page):
    return page.inner_text("#decisions .progress b")


def saved(page):
    """The bytes of the file that the page saves."""
    with page.expect_download() as download:
        page.click("#save")
    return download.value.path().read_bytes()


def saved_rows(page):
    return list(csv.DictReader(io.StringIO(saved(page).decode("utf-8-sig"), newline="")))


def answers(page, id_column="id"):
    """The decision and comment of each saved row that has either, by its id."""
    given = {row[id_column]: (row["decision"], row["comment"]) for row in saved_rows(page)}
    return {id: answer for id, answer in given.items() if any(answer)}


def load(page, content, name="handed-on.csv"):
    """Has the page load a file, and returns what it says of it."""
    page.set_input_files("#chosen-file", {"name": name, "mimeType": "text/csv", "buffer": content})
    page.wait_for_selector(f"#told:has-text('{name}')")
    return page.locator("#told p").all_inner_texts()
