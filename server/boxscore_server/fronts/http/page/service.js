// Keeps the service's answer up with the boxes.

export const SCORE_URL = new URL("v1/score", document.baseURI).href;

const TIMEOUT_MS = 5000;
const RETRY_MS = 1500;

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

  /** `report` gets `{reply}` or `{status, failure}`, with `isCurrent` false if more is to come. */
  constructor(report) {
    this.#report = report;
  }

  async ask(request) {
    this.#newest = request;
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#retry);
    let sent, outcome;
    do {
      sent = this.#newest;
      outcome = await post(sent, this.token);
      this.#report({ ...outcome, isCurrent: sent === this.#newest });
    } while (sent !== this.#newest);
    this.#isSending = false;
    if (outcome.mayPass) this.#retry = setTimeout(() => this.ask(sent), RETRY_MS);
  }
}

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
    return { failure: "The service is not answering. Trying again…", mayPass: true };
  }
}

async function refusal(response, token) {
  const { status } = response;
  if (status === 401) {
    return { status, failure: token ? "That token was refused." : "This service needs a token." };
  }
  // A proxy's error page is not JSON.
  const cause = (await response.json().catch(() => null))?.error?.message ?? `HTTP ${status}`;
  const mayPass = status >= 500 || status === 429;
  const failure = `The service gave no scores: ${cause}.${mayPass ? " Trying again…" : ""}`;
  return { status, failure, mayPass };
}
