// The start screen: your own files, a shipped example, or earlier work.
import { button, card, confirmed, fill, h, problem, progressBar } from "./dom.js";
import { request, task, upload } from "./server.js";

export async function startScreen() {
  const { examples, studies } = await request("GET", "start");
  const [ofFiles, ofExample] = [h("div"), h("div")];
  let waiting = []; // a study whose data are still to come

  async function begin(status, opened) {
    const stop = new AbortController();
    fill(status, progressBar("Opening", () => stop.abort()).element);
    let name;
    try {
      ({ name } = await request("POST", "studies"));
      const document = await opened(name, { signal: stop.signal });
      if (!document.lacking) {
        await request("PUT", `studies/${name}`, document);
        location.hash = name;
        return;
      }
      fill(status, h("p.question", { role: "status" }, document.lacking));
    } catch (error) {
      waiting = [];
      fill(status, !stop.signal.aborted && problem(error.message));
    }
    if (name) await request("DELETE", `studies/${name}`);
  }

  const fromFiles = chosen => chosen.length && begin(ofFiles, async (name, options) => {
    waiting = [...waiting.filter(file => !chosen.some(other => other.name === file.name)), ...chosen];
    const files = [];
    for (const file of waiting) files.push(await upload(name, file));
    return task(name, "from_uploads", { files }, options);
  });
  const fromExample = example => begin(ofExample, (name, options) => task(name, "from_example", { example }, options));

  return h("div.page.start", {},
    h("h1", {}, "Ask “what if” of your own energy data"),
    h("p.lead", {}, "Bring a table of years. Move a lever, and see the mix, the range and the odds of your targets move with it. Nothing leaves this computer."),
    h("div.pair", {},
      card("Your own files", {}, dropZone(fromFiles), ofFiles),
      card("An example", {}, h("ul.choices", {}, Object.entries(examples).map(([name, title]) =>
        h("li", {}, button(title, () => fromExample(name), { "data-example": name })))), ofExample)),
    studies.length > 0 && card("Your studies", {}, h("ul.choices", {}, studies.map(earlier))));
}

function dropZone(chosen) {
  const onchange = () => { chosen([...input.files]); input.value = ""; };
  const input = h("input.unseen", { type: "file", multiple: true, onchange });
  const zone = h("label.drop", {
    ondragover: () => zone.classList.add("over"),
    ondragleave: () => zone.classList.remove("over"),
    ondrop: event => { zone.classList.remove("over"); chosen([...event.dataTransfer.files]); },
  }, input, h("strong", {}, "Choose files, or drop them here"),
  h("span", {}, "Excel, CSV and most other tables, as their publishers made them. Or a joulecast study with its data."));
  return zone;
}

function earlier({ name, title, changed }) {
  const remove = async () => {
    if (!await confirmed("Remove this study?", `“${title}” and its results will be deleted. Your own files are not touched.`, "Remove")) return;
    await request("DELETE", `studies/${name}`);
    row.remove();
  };
  const when = new Date(1000 * changed).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const row = h("li", {}, h("a", { href: `#${name}` }, title), h("span.note", {}, when),
    button("Remove", remove, { className: "quiet", "aria-label": `Remove ${title}` }));
  return row;
}
