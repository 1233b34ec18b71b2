// The page's request, written out for curl and for Python.

import { SCORE_URL } from "./service.js";

const COPIED_MS = 1500;
const ITEMS_PER_LINE = 5;
const USUAL_GRPC_PORT = 50051;
const SET_TOKEN = "export BOXSCORE_TOKEN='your-token'";

const address = document.getElementById("address");
const tls = document.getElementById("tls");
const isHttps = location.protocol === "https:";

let shown = { request: null, needsToken: false };

export function offerSnippets() {
  offerCopying();
  document.getElementById("export").textContent = SET_TOKEN;
  document.getElementById("grpc").addEventListener("input", () => showSnippets());
}

/** Writes the calls for the service's `{port, tls, token}`, or for the usual ones if null. */
export function showSettings(grpc) {
  address.defaultValue = `${location.hostname}:${grpc?.port ?? USUAL_GRPC_PORT}`;
  // If a proxy ends TLS for the page, a call in plain text would expose the token.
  tls.defaultChecked = isHttps || grpc?.tls;
  document.getElementById("listening").textContent = grpc?.port
    ? `The service listens on ${grpc.port}. A proxy or a container may move that.`
    : "The service did not give its gRPC port, so check this address.";
  showSnippets(grpc && { needsToken: grpc.token });
}

/** Takes what has changed of `{request, needsToken}`. With no request there is no call to show. */
export function showSnippets(changes) {
  shown = { ...shown, ...changes };
  document.getElementById("setting-token").hidden = !shown.needsToken;
  for (const [id, write] of Object.entries({ curl, python })) {
    const text = shown.request ? write(shown) : "Correct the boxes to see the call.";
    document.getElementById(id).textContent = text;
    document.querySelector(`[data-copies=${id}]`).disabled = !shown.request;
  }
}

function offerCopying() {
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

function curl({ request, needsToken }) {
  const fields = Object.entries(request).map(([name, value]) => field(`  "${name}": `, value));
  // With ":?", a shell that lacks the variable says how to set it, and sends nothing.
  const bearer = `-H "Authorization: Bearer \${BOXSCORE_TOKEN:?${SET_TOKEN}}"`;
  return [
    `curl '${SCORE_URL.replaceAll("'", "%27")}'`,
    ...(needsToken ? [bearer] : []),
    `-H 'Content-Type: application/json' -d '{\n${fields.join(",\n")}\n}'`,
  ].join(" \\\n  ");
}

// It has no indented block, because a prompt needs a blank line after one and a paste may lose it.
function python({ request, needsToken }) {
  const fields = Object.entries(request).map(([name, value]) => field(`    ${name}=`, value));
  const options = [
    `${JSON.stringify(address.value.trim())},`,
    ...(needsToken ? ['token=os.environ["BOXSCORE_TOKEN"],'] : []),
    ...(tls.checked ? ['tls=True,  # or "ca.pem", for a private authority'] : []),
  ];
  const inside = options[1] ? `\n    ${options.join("\n    ")}\n` : options[0].slice(0, -1);
  return `${needsToken ? "import os\n" : ""}from boxscore import Client

client = Client(${inside})
result = client.score(
${fields.join(",\n")},
)
print(result.scores, result.losses, result.grades)
`;
}

/** Strings and lists are written alike in JSON and Python. */
function field(start, value) {
  if (!Array.isArray(value)) return start + JSON.stringify(value);
  const wrap = `\n${" ".repeat(start.length + 1)}`;
  const gap = (index) => (index === 0 ? "" : `,${index % ITEMS_PER_LINE ? " " : wrap}`);
  return `${start}[${value.map((item, index) => gap(index) + field("", item)).join("")}]`;
}
