// Reads CSV as spreadsheets save it, and writes cells that they cannot take for a formula.

// These follow core/cells.py. Some locales split cells at semicolons or tabs too.
const CELL_START = String.raw`(?:^|(?<=[;\t\r\n]))`;
const FORMULA = String.raw`(?='*[ "]*[-=+@\uff0d\uff1d\uff0b\uff20])`;
const UNGUARDED = new RegExp(String.raw`${CELL_START}${FORMULA}|^(?=[\t\r])`, "g");
const GUARD = new RegExp(`${CELL_START}'${FORMULA}`, "g");
/** How many rows at the start of a file are searched for the header. */
const TITLE_ROWS = 50;

/** Returns a text as a CSV cell: guarded against formulas, and quoted if need be. */
function cellOf(text) {
  const guarded = text.replace(UNGUARDED, "'");
  return /[,"\r\n]/.test(guarded) ? `"${guarded.replaceAll('"', '""')}"` : guarded;
}

/** Returns the text in a file's bytes, and whether its encoding had to be guessed. */
function decodeFile(bytes) {
  const marked = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return { text: new TextDecoder(marked ?? "utf-8", { fatal: true }).decode(bytes) };
  } catch {
    return { text: new TextDecoder("windows-1252").decode(bytes), isGuessed: true };
  }
}

/** Yields each row of a text as a list of its cells' texts. */
function* rowsIn(text, delimiter) {
  const cell = new RegExp(`(?: *"([^"]*(?:""[^"]*)*)")?([^${delimiter}\r\n]*)([${delimiter}]|\r\n?|\n|$)`, "y");
  for (let row = []; cell.lastIndex < text.length || row.length; ) {
    const [, quoted = "", plain, end] = cell.exec(text);
    row.push((quoted.replaceAll('""', '"') + plain).trim().replace(GUARD, ""));
    if (end === delimiter) continue;
    yield row;
    row = [];
  }
}

/**
 * Returns the rows below the header that has all the `required` titles, or null if none has. Each
 * is its number in a spreadsheet, and the cells of the `required` and then the `optional` columns.
 */
function readColumns(text, required, optional) {
  const keyOf = (title) => title.toLowerCase().replace(/[\W_]/g, "");
  for (const delimiter of ",;\t|") {
    let [number, places, found] = [0, null, []];
    for (const row of rowsIn(text, delimiter)) {
      number += 1;
      if (places) found.push([number, ...places.map((at) => row[at] ?? "")]);
      else if (number > TITLE_ROWS) break;
      else if (required.every((title) => row.map(keyOf).includes(keyOf(title)))) {
        places = [...required, ...optional].map((title) => row.map(keyOf).indexOf(keyOf(title)));
      }
    }
    if (places) return found;
  }
  return null;
}
