// Requests to joulecast. Each fails with a Refusal, whose message can be shown as it is.

export class Refusal extends Error {
  constructor({ message, question }, status) {
    super(message);
    Object.assign(this, { question, status });
  }
}

const GONE = "joulecast is not running. Start it again and open the address that it prints: your work is kept.";

async function send(method, path, body, signal) {
  const content = body instanceof Blob ? body : body && JSON.stringify(body);
  const response = await fetch(`/api/${path}`, { method, body: content, signal }).catch(unreachable);
  if (response.ok) return response;
  const isJson = response.headers.get("content-type")?.includes("json");
  throw new Refusal(isJson ? (await response.json()).error : { message: await response.text() }, response.status);
}

function unreachable(error) {
  throw error.name === "AbortError" ? error : new Refusal({ message: GONE });
}

export const request = async (...args) => (await send(...args)).json();

// Runs a task in a worker. Aborting `signal` cancels it.
export async function task(study, name, args, { signal, progress } = {}) {
  const response = await send("POST", `studies/${study}/tasks/${name}`, args, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let [rest, outcome] = ["", { error: { message: GONE } }];
  for (let chunk; !(chunk = await reader.read().catch(unreachable)).done;) {
    const lines = (rest + chunk.value).split("\n");
    rest = lines.pop();
    for (const said of lines.filter(Boolean).map(line => JSON.parse(line))) {
      if (said.progress) progress?.(said.progress);
      else outcome = said;
    }
  }
  if (outcome.error) throw new Refusal(outcome.error);
  return outcome.result;
}

// Returns the name under which the file is stored.
export async function upload(study, file, replace = false) {
  const most = (await request("GET", "start")).most_bytes;
  if (file.size > most) {
    const [size, limit] = [file.size, most].map(bytes => Math.ceil(bytes / 1e6).toLocaleString("en"));
    throw new Refusal({ message: `${file.name} is too large: ${size} MB, where the limit is ${limit} MB. Export only the series that you need.` });
  }
  const path = `studies/${study}/files/${encodeURIComponent(file.name)}${replace ? "?replace" : ""}`;
  return (await request("PUT", path, file)).file;
}
