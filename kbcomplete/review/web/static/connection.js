// Sends requests to kbc, one at a time and in the order in which they were made.

const PATIENCE_MS = 60_000;

// The server refused the request, so nothing was changed.
export class Refusal extends Error {}
// No answer came, or kbc cannot reach Neo4j, so the request may or may not have taken effect.
export class Lost extends Error {}

// A reload keeps the sitting, and with it what can be undone. A copied tab starts another.
const isReload = performance.getEntriesByType("navigation")[0]?.type === "reload";
if (!isReload || !sessionStorage.sitting) sessionStorage.sitting = crypto.randomUUID();

let latest = Promise.resolve();
let losses = 0;

// Takes the secret out of the address. It is kept so that links from Neo4j Browser work too.
export async function logIn() {
  const given = new URLSearchParams(location.hash.slice(1));
  if (!given.has("secret") && !given.has("ticket")) return;
  history.replaceState(null, "", "/");
  localStorage.secret = given.get("secret") ?? (await post("/secret", given.get("ticket"))).secret;
}

export function call(route, fields = {}) {
  const { sitting } = sessionStorage;
  const body = JSON.stringify({ sitting, reviewer: localStorage.reviewer ?? "", ...fields });
  const lossesBefore = losses;
  const answer = latest.then(() => {
    // What was waiting behind a lost request is dropped, as the reviewer will see those cards again.
    if (losses > lossesBefore) throw new Lost("The connection is lost.");
    return post(`/api/${route}`, body);
  });
  latest = answer.catch((error) => (losses += error instanceof Lost));
  return answer;
}

async function post(path, body) {
  const headers = { Authorization: `Bearer ${localStorage.secret ?? ""}` };
  let response, answer;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    response = await fetch(path, { method: "POST", headers, body, signal });
    answer = await response.json();
  } catch {
    throw new Lost("The connection to kbc is lost. Is the command still running?");
  }
  if (response.ok) return answer;
  throw new (response.status === 400 ? Refusal : Lost)(answer.error);
}
