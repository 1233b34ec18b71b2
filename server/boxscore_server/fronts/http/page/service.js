// Asks the service for new scores whenever the boxes change.

export const SCORE_URL = new URL("v1/score", document.baseURI).href;

const TIMEOUT_MS = 5000;
const RETRY_MS = 1500;
const WATCH_MS = 3000;

/**
 * Calls `onChange(settings, isFirst)` with the service's `{port, tls, token}`, and again whenever
 * it has restarted with others. The first call gets null if the service does not tell.
 */
export async function watchSettings(onChange) {
  const read = () =>
    fetch("grpc.json", { cache: "no-store", signal: AbortSignal.timeout(TIMEOUT_MS) })
      .then((reply) => (reply.ok ? reply.json() : null))
      .catch(() => null);
  let known = await read();
  onChange(known, true);
  setInterval(async () => {
    const settings = document.hidden ? null : await read();
    if (settings && JSON.stringify(settings) !== JSON.stringify(known)) onChange((known = settings));
  }, WATCH_MS);
}

/**
 * One request is in flight at a time, and only the newest waits behind it. So a fast drag cannot
 * pile up requests, and replies cannot overtake each other.
 */
export class LiveScores {
  token = "";
  #newest = null;
  #isSending = false;
  #retry = 0;
  #report;

  /**
   * `report` gets `{reply}`, `{status, failure}` or `{fault}`, a box's `{side, cause}`. `isCurrent`
   * is false if more is to come.
   */
  constructor(report) {
    this.#report = report;
  }

  /** Null withdraws the last request, whose answer is then dropped. */
  async ask(request) {
    this.#newest = request;
    clearTimeout(this.#retry);
    if (this.#isSending) return;
    this.#isSending = true;
    let sent, outcome;
    while (this.#newest && this.#newest !== sent) {
      sent = this.#newest;
      outcome = await post(sent, this.token);
      const isCurrent = sent === this.#newest;
      // An overtaken reply keeps the numbers moving during a drag. An overtaken fault is past.
      if (isCurrent || (this.#newest && !outcome.fault)) this.#report({ ...outcome, isCurrent });
    }
    this.#isSending = false;
    if (outcome?.isTemporary) this.#retry = setTimeout(() => this.ask(this.#newest), RETRY_MS);
  }
}

/** Sends one request, and returns its outcome in the form that `LiveScores` reports. */
async function post(request, token) {
  const headers = { "Content-Type": "application/json" };
  if (token) headers.Authorization = `Bearer ${token}`;
  try {
    const body = JSON.stringify(request);
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const response = await fetch(SCORE_URL, { method: "POST", headers, body, signal });
    if (response.ok) return { reply: await response.json() };
    return await refusal(response, token);
  } catch {
    return { failure: "The service is not answering. Trying again…", isTemporary: true };
  }
}

/** Turns an HTTP error into an outcome: the fault of a box, or a failure in words. */
async function refusal(response, token) {
  const { status } = response;
  if (status === 401) {
    return { status, failure: token ? "That token was refused." : "This service needs a token." };
  }
  // A proxy's error page is not JSON.
  const error = (await response.json().catch(() => null))?.error;
  const cause = error?.message ?? `HTTP ${status}`;
  // The message starts with the box's place in the request, as in "pred[0]".
  if (error?.side) return { fault: { side: error.side, cause: cause.replace(/^\S+ /, "") } };
  const isTemporary = status >= 500 || status === 429;
  const failure = `The service gave no scores: ${cause}.${isTemporary ? " Trying again…" : ""}`;
  return { status, failure, isTemporary };
}
