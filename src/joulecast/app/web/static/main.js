// Opens the study that the address names, or else the start screen, and switches between a study's screens.
import { backtestsScreen } from "./backtests.js";
import { dataScreen } from "./data.js";
import { button, fill, h, notice, textBox } from "./dom.js";
import { exportScreen } from "./export.js";
import { outlookScreen } from "./outlook.js";
import { request } from "./server.js";
import { startScreen } from "./start.js";
import { Work } from "./work.js";

const TABS = { data: "Data", outlook: "Outlook", index: "Index", backtests: "Backtests", export: "Export" };
const [main, heading] = ["main", "#heading"].map(selector => document.querySelector(selector));
let work = null;

async function route() {
  const name = location.hash.slice(1);
  work = null;
  notice();
  try {
    const stored = name && await request("GET", `studies/${encodeURIComponent(name)}`);
    if (stored) return open(new Work(name, stored));
  } catch (error) {
    notice(error.message);
    history.replaceState(null, "", "/");
  }
  document.title = "joulecast";
  fill(heading);
  fill(main, await startScreen().catch(error => { notice(error.message); }));
}

// A screen is an `element`, and an `update` that is called whenever it is in view and the work has changed.
function open(opened) {
  work = opened;
  const outlook = outlookScreen(work);
  const screens = { data: dataScreen(work), outlook, index: outlook, backtests: backtestsScreen(work), export: exportScreen(work) };
  const title = textBox("Name of the study", "", text => work.change(() => work.document.title = text || work.document.title),
    { className: "title" });
  const tabs = Object.entries(TABS).map(([screen, text]) => [screen, button(text, () => work.look({ screen }))]);
  const undo = button("Undo", () => work.undo(), { className: "quiet" });
  fill(heading, title, h("nav", { "aria-label": "Screens" }, tabs.map(([, tab]) => tab)), undo);
  let shown;

  function update() {
    if (work !== opened) return;
    const screen = screens[work.view.screen];
    document.title = `${title.value = title.title = work.document.title} - joulecast`;
    undo.disabled = !work.canUndo;
    for (const [name, tab] of tabs) tab.setAttribute("aria-current", name === work.view.screen ? "page" : "false");
    if (main.firstChild !== screen.element) fill(main, screen.element);
    if (shown !== work.view.screen) scrollTo(0, 0);
    shown = work.view.screen;
    screen.update();
  }
  work.addEventListener("change", update);
  update();
}

history.replaceState(null, "", `/${location.hash}`); // the token has become a cookie
addEventListener("hashchange", () => (work || location.hash) && route());
addEventListener("beforeunload", event => work && !work.isSaved && event.preventDefault());
for (const type of ["dragover", "drop"]) addEventListener(type, event => event.preventDefault()); // or the file would replace the page
route();
