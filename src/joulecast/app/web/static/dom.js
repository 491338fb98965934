// Elements and controls. Text only ever enters the page as text, so a user's name cannot be markup.

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  element.className = classes.join(" ");
  element.append(...present(children));
  for (const [key, value] of Object.entries(properties)) {
    if (value == null) continue;
    if (key.includes("-") || !(key in element)) element.setAttribute(key, value);
    else element[key] = value;
  }
  return element;
}

const present = children => children.flat(Infinity).filter(child => child || child === 0);

// Returns a function that gives the keyboard back to the control that has it now, or to the one that replaces it.
function keepFocus(parent) {
  const name = control => [control.tagName, control.closest("[data-place]")?.dataset.place, control.ariaLabel ?? control.textContent].join();
  const focused = parent.contains(document.activeElement) && name(document.activeElement);
  return () => focused && [...parent.querySelectorAll("a, button, input, select, summary")]
    .find(control => name(control) === focused)?.focus({ preventScroll: true });
}

// A button that is replaced between the press and the release would miss its click, so its parent waits.
let pressed = null;
const postponed = new Map();
addEventListener("pointerdown", ({ target }) => pressed = target.closest("button, a, label.tick, input[type=checkbox]"));
for (const type of ["pointerup", "pointercancel", "blur"]) addEventListener(type, () => {
  pressed = null;
  setTimeout(() => postponed.forEach((children, parent) => pressed || fill(parent, children)));
});

// Replaces an element's content.
export function fill(parent, ...children) {
  if (parent.contains(pressed)) postponed.set(parent, children);
  else {
    const refocus = keepFocus(parent);
    postponed.delete(parent);
    parent.replaceChildren(...present(children));
    refocus();
  }
  return parent;
}

export const button = (text, onclick, properties = {}) => h("button", { type: "button", onclick, ...properties }, text);

// `options` are pairs of a value and its text.
export function select(label, options, value, chosen, properties = {}) {
  const onchange = event => chosen(options[event.target.selectedIndex][0], event.target);
  return h("select", { "aria-label": label, onchange, ...properties },
    options.map(([own, text]) => h("option", { value: String(own), selected: own === value }, text)));
}

// `entered` gets null for an empty box.
export function numberBox(label, value, entered, properties = {}) {
  const onchange = ({ target }) => target.reportValidity() && entered(Number.isFinite(target.valueAsNumber) ? target.valueAsNumber : null, target);
  return h("input", { type: "number", step: "any", "aria-label": label, value: value ?? "", onchange, ...properties });
}

export const textBox = (label, value, entered, properties = {}) => h("input",
  { type: "text", "aria-label": label, value: value ?? "", onchange: ({ target }) => entered(target.value.trim(), target), ...properties });

export const tick = (text, checked, toggled, properties = {}) => h("label.tick", {},
  h("input", { type: "checkbox", checked, onchange: ({ target }) => toggled(target.checked, target), ...properties }), text);

export const field = (text, ...controls) => h("label.field", {}, h("span", {}, text), controls);

export const card = (title, properties, ...children) => h("section.card", properties, title && h("h2", {}, title), children);

export const problem = message => h("p.problem", { role: "alert" }, message);

export const cautions = said => said?.length > 0 && h("aside.cautions", {}, h("ul", {}, said.map(each => h("li", {}, each))));

// A table as the report's `cells` lays it out.
export const table = shown => h("figure.table", {},
  h("figcaption", {}, shown.title),
  h("div.scroll", { tabIndex: 0 }, h("table", {},
    h("thead", {}, h("tr", {}, shown.headings.map((text, at) => h(shown.numeric[at] ? "th.n" : "th", {}, text)))),
    h("tbody", {}, shown.rows.map(row => h("tr", {}, row.map((text, at) => h(shown.numeric[at] ? "td.n" : "td", {}, text))))))),
  shown.notes.map(note => h("p.note", {}, note)));

// A modal form. `accept` returns a message to keep it open.
export function dialog(title, content, action, accept) {
  const [message, refocus] = [h("div"), keepFocus(document.body)];
  const onsubmit = async event => {
    event.preventDefault();
    const refusal = await accept();
    if (refusal) fill(message, problem(refusal));
    else box.close();
  };
  const box = h("dialog", { "aria-label": title, onclose: () => { box.remove(); refocus(); } }, h("form", { onsubmit },
    h("h2", {}, title), content, message,
    h("div.actions", {}, button("Cancel", () => box.close()), h("button.primary", {}, action))));
  document.body.append(box);
  box.showModal();
  return box;
}

export const confirmed = (title, text, action) => new Promise(resolve =>
  dialog(title, h("p", {}, text), action, () => resolve(true)).addEventListener("close", () => resolve(false)));

// A bar with a Cancel button, for a task that lasts.
export function progressBar(label, cancel) {
  const [text, bar] = [h("span", {}, `${label}…`), h("progress", { max: 1, "aria-label": label })];
  const element = h("div.working", { role: "status" }, text, bar, button("Cancel", cancel));
  const show = step => [text.textContent, bar.value] = [`${step.label}…`, step.share];
  return { element, show };
}

export const notice = message => fill(document.querySelector("#notice"),
  message && [h("span", {}, message), button("Close", () => notice())]);

// The same entries with one changed or, for undefined, left out. Any text is safe as a key.
export function withEntry(entries = {}, key, value) {
  const changed = { ...entries, [key]: value };
  return Object.fromEntries(Object.entries(changed).filter(([, each]) => each !== undefined));
}

export const entry = (entries, key) => entries && Object.hasOwn(entries, key) ? entries[key] : undefined;
