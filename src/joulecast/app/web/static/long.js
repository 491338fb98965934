// A task that lasts: it shows its progress, can be cancelled, and goes on while other screens are used.
import { fill, h, problem, progressBar } from "./dom.js";

export function longTask(work, name, label, content) {
  const [status, outdated, results] = [h("div"), h("p.outdated", { hidden: true }, "The study has changed since this was made."), h("div")];
  const state = () => JSON.stringify([work.study, work.document.title, work.uploads]);
  const kept = () => `${work.name} ${name}`; // so that a reload keeps the result
  let [running, madeFrom] = [null, null];

  function show([asked, result]) {
    madeFrom = asked;
    fill(results, content(result));
  }

  async function start(args) {
    running?.abort();
    const [own, asked] = [running = new AbortController(), state()];
    const bar = progressBar(label, () => own.abort());
    fill(status, bar.element);
    try {
      const result = await work.ask(name, args, { signal: own.signal, progress: bar.show });
      show([asked, result]);
      fill(status);
      sessionStorage.setItem(kept(), JSON.stringify([asked, result]));
    } catch (error) {
      if (own === running) fill(status, own.signal.aborted ? h("p.note", { role: "status" }, "Cancelled.") : problem(error.message));
    }
    update();
  }

  function update() {
    if (madeFrom === null && sessionStorage.getItem(kept())) show(JSON.parse(sessionStorage.getItem(kept())));
    outdated.hidden = madeFrom === null || madeFrom === state();
    results.classList.toggle("stale", !outdated.hidden);
  }

  return { status, element: h("div", {}, outdated, results), start, update };
}
