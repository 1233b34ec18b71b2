// The page's request, written out for curl and for Python.

import { SCORE_URL } from "./service.js";

const COPIED_MS = 1500;
const ITEMS_PER_LINE = 4;

export function showSnippets(request, needsToken) {
  document.getElementById("curl").textContent = curl(request, needsToken);
  document.getElementById("python").textContent = python(request);
}

export function offerCopying() {
  for (const button of document.querySelectorAll("[data-copies]")) {
    const snippet = document.getElementById(button.dataset.copies);
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(snippet.textContent);
        button.textContent = "Copied";
      } catch {
        // Browsers keep the clipboard from plain HTTP pages of other machines.
        getSelection().selectAllChildren(snippet);
        button.textContent = "Selected";
      }
      setTimeout(() => (button.textContent = "Copy"), COPIED_MS);
    });
  }
}

function curl(request, needsToken) {
  const fields = Object.entries(request).map(([name, value]) => field(`  "${name}": `, value));
  return [
    `curl '${SCORE_URL.replaceAll("'", "%27")}'`,
    ...(needsToken ? ['-H "Authorization: Bearer $BOXSCORE_TOKEN"'] : []),
    `-H 'Content-Type: application/json' -d '{\n${fields.join(",\n")}\n}'`,
  ].join(" \\\n  ");
}

// The page cannot know the gRPC port, so it shows the call that works without one.
function python(request) {
  const fields = Object.entries(request).map(([name, value]) => field(`        ${name}=`, value));
  return `from boxscore import Client

with Client.local() as client:  # or Client("HOST:PORT")
    result = client.score(
${fields.join(",\n")},
    )
print(result.scores, result.losses, result.grades)`;
}

/** Strings and lists are written alike in JSON and Python. */
function field(start, value) {
  if (!Array.isArray(value)) return start + JSON.stringify(value);
  const wrap = `\n${" ".repeat(start.length + 1)}`;
  const gap = (index) => (index === 0 ? "" : `,${index % ITEMS_PER_LINE ? " " : wrap}`);
  return `${start}[${value.map((item, index) => gap(index) + field("", item)).join("")}]`;
}
