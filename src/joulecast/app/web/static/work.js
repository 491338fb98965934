// The open study: its document, every change to it, and its saving.
import { notice } from "./dom.js";
import { Refusal, request, task } from "./server.js";

export const TREND = "trend";
const MOST_UNDONE = 100;

export class Work extends EventTarget {
  #past = [];
  #saving = Promise.resolve();
  #unsaved = false;
  #gesture = null;
  place = null; // of the control that was used last, beside which a refusal is shown
  uploads = 0; // counts the files that were replaced, which the document does not show

  constructor(name, document) {
    super();
    Object.assign(this, { name, document });
    // What a tab looks at is its own affair.
    document.view = JSON.parse(sessionStorage.getItem(name)) ?? document.view;
  }

  get study() { return this.document.study; }
  get view() { return this.document.view; }
  get canUndo() { return this.#past.length > 0; }
  get isSaved() { return !this.#unsaved; }
  get scenarios() { return Object.keys(this.study.scenarios ?? {}); }
  get scenario() { return this.scenarios.includes(this.view.scenario) ? this.view.scenario : TREND; }

  // An edit starts from the study that it is given, since its control may have been drawn before other changes.
  // Changes that share a `gesture`, as those of one drag do, are undone together.
  change(edit, control, gesture) {
    if (!gesture || gesture !== this.#gesture) this.#past = [...this.#past.slice(-MOST_UNDONE), this.snapshot()];
    this.#gesture = gesture;
    this.place = control?.closest("[data-place]")?.dataset.place;
    edit(this.study, this.view);
    this.#changed();
  }

  // Takes over what joulecast proposes for a new study.
  adopt(keys) {
    Object.assign(this.study, keys);
    this.#save();
  }

  look(changes) {
    this.place = null;
    Object.assign(this.view, changes);
    this.#announce();
  }

  snapshot() { return structuredClone({ title: this.document.title, study: this.study, view: this.view }); }

  undo() { this.restore(this.#past.pop()); }

  restore({ title, study, view }) {
    Object.assign(this.document, { title, study: structuredClone(study), view: { ...view, screen: this.view.screen } });
    this.#gesture = this.place = null;
    this.#changed();
  }

  async ask(name, args = {}, options = {}) {
    if (this.document.guessed && !this.study.data.series && !["reading", "sheets"].includes(name)) {
      // The Data screen was left before it had chosen the first series and country.
      const { study, refusal } = await this.ask("reading", {}, options);
      if (!study) throw new Refusal(refusal);
      this.adopt(study);
    }
    const document = structuredClone(this.document);
    return task(this.name, name, { document, ...args }, options);
  }

  #changed() {
    this.#save();
    this.#announce();
  }

  #announce() {
    sessionStorage.setItem(this.name, JSON.stringify(this.view));
    this.dispatchEvent(new Event("change"));
  }

  // One save at a time, each of the document as it then stands.
  #save() {
    this.#unsaved = true;
    const saving = this.#saving = this.#saving.then(async () => {
      if (saving !== this.#saving) return;
      const { name, revision, title } = await request("PUT", `studies/${this.name}`, this.document);
      this.document.revision = revision;
      this.#unsaved = saving !== this.#saving;
      if (name !== this.name) this.#goOnAsCopy(name, title);
    }).catch(error => notice(`Your last change is not saved. ${error.message}`));
  }

  #goOnAsCopy(name, title) {
    if (location.hash === `#${this.name}`) history.replaceState(null, "", `#${name}`);
    [this.name, this.document.title] = [name, title];
    notice("Another tab has changed this study, so this tab goes on with a copy. Both are kept.");
    this.#announce();
  }
}

// Keeps a result in step with what it is asked of: one request at a time, and always one for the latest state.
export class Follower {
  #asked = null;
  #running = null;

  // `state` returns what the result depends on. `show` is called when a request starts and when it ends.
  constructor({ state, ask, show }) {
    Object.assign(this, { state: () => JSON.stringify(state()), ask, show, result: null, refusal: null });
  }

  get isBusy() { return this.#running !== null; }
  get isCurrent() { return !this.isBusy && this.#asked === this.state(); }

  async refresh() {
    if (this.#running || this.#asked === this.state()) return;
    const { signal } = this.#running = new AbortController();
    this.show();
    this.#asked = this.state();
    try {
      [this.result, this.refusal] = [await this.ask(signal), null];
    } catch (error) {
      this.refusal = signal.aborted ? { message: "That was cancelled." } : error;
    }
    this.#running = null;
    if (signal.aborted) this.#asked = this.state();
    return this.isCurrent ? this.show() : this.refresh();
  }

  again() {
    this.#asked = null;
    return this.refresh();
  }

  cancel() { this.#running?.abort(); }
}
