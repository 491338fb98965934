// MLflow's viewer shows the page from memory in a sandbox, where no link leads anywhere by itself.
const inFolder = ["file:", "http:", "https:"].includes(location.protocol);
if (!inFolder) for (const link of document.querySelectorAll("a.file")) link.removeAttribute("href");
// The address is kept for the look-up.
for (const link of document.querySelectorAll("nav a")) {
  link.onclick = event => {
    event.preventDefault();
    document.querySelector(link.getAttribute("href")).scrollIntoView();
  };
}
document.querySelectorAll(".scroll").forEach(cueSideways);

// On screen a figure answers to the pointer; its picture stays for paper.
const drawn = new Map(Object.entries(JSON.parse(document.getElementById("chart-data").textContent)));
for (const figure of document.querySelectorAll("figure[data-name]")) {
  const data = drawn.get(figure.dataset.name), picture = figure.querySelector("img");
  if (data) drawChart(figure.insertBefore(html("div"), picture), data);
}

// Figures of one group share a place, and buttons choose among them.
const grouped = [...document.querySelectorAll("figure[data-group]")];
for (const figure of grouped) {
  const group = grouped.filter(other => other.dataset.group === figure.dataset.group && other.parentNode === figure.parentNode);
  if (group.length < 2) continue;
  const buttons = group.map((other, place) => {
    const button = Object.assign(document.createElement("button"), { textContent: other.dataset.choice, ariaPressed: String(other === figure) });
    button.onclick = () => {
      group.forEach(each => each.classList.toggle("unchosen", each !== other));
      other.querySelectorAll(".choice button")[place].focus({ preventScroll: true });
    };
    return button;
  });
  const row = Object.assign(document.createElement("div"), { className: "choice" });
  row.append(...buttons);
  figure.querySelector("h3").after(row);
  figure.classList.toggle("unchosen", figure !== group[0]);
}

// For browsers whose style sheets cannot open a table on paper.
addEventListener("beforeprint", () => {
  const closed = document.querySelectorAll("#tables details:not([open])");
  closed.forEach(table => (table.open = true));
  addEventListener("afterprint", () => closed.forEach(table => (table.open = false)), { once: true });
});

const packed = document.getElementById("lookup-data");
if (packed) offerLookup(JSON.parse(packed.textContent), place => inFolder && history.pushState(null, "", `#${place}`));
