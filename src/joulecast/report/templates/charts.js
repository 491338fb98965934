"use strict";
// drawChart(element, data) draws what chart_data.py gives, with Chart.js. Called again, it redraws in place.
// Text only ever goes in as text nodes, or onto the canvas.

function html(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// With several periods a year, a path's years are the numbers of its months or quarters.
const dated = (year, periods = [""]) => `${periods[year % periods.length]} ${Math.floor(year / periods.length)}`.trim();

// How a chart's values are written: bare, and with their unit.
function wording({ times = 1, unit = "", rounding }) {
  const format = new Intl.NumberFormat("en", { ...rounding, signDisplay: "negative" });
  const number = value => (Number.isFinite(value) ? format.format(value * times) : "n/a");
  return { number, amount: value => number(value) + (/^(%|$)/.test(unit) ? unit : ` ${unit}`) };
}

const drawChart = (() => {
  const INK = "#1b1f24", GREY = "#5c6570", FAINT = "#e3e6ea";
  const DASHES = [[], [7, 2], [2, 2], [7, 2, 2, 2]];
  const MOST_BANDS = 2; // of differences; more would hide one another
  const tickFormat = new Intl.NumberFormat("en", { maximumSignificantDigits: 7 });

  const valueAxis = ({ times = 1, unit }, more) => ({
    grid: { color: FAINT }, border: { display: false }, title: { display: Boolean(unit), text: unit },
    ticks: { includeBounds: false, maxTicksLimit: 7, callback: value => tickFormat.format(value * times) }, ...more,
  });

  function yearAxis(first, last, periods = [""], title = "") {
    function afterBuildTicks(axis) {
      const rough = (last - first) / periods.length / Math.max(2, axis.maxWidth / (periods.length > 1 ? 95 : 70)), power = 10 ** Math.floor(Math.log10(rough));
      const step = periods.length * (rough > 1 ? power * (periods.length > 1 ? [1, 2, 3, 5, 10] : [1, 2, 5, 10]).find(times => times * power >= rough) : 1);
      axis.ticks = [];
      for (let value = Math.ceil(first / step) * step; value <= last; value += step) axis.ticks.push({ value });
    }
    const ticks = { maxRotation: 0, callback: year => dated(year, periods) };
    return { type: "linear", min: first, max: last, grid: { drawOnChartArea: false }, afterBuildTicks, ticks, title: { display: Boolean(title), text: title } };
  }

  // A 95% band may run off the plot rather than flatten all the rest.
  function extent(core, outer) {
    const [least, most] = [Math.min(...core), Math.max(...core)], spread = most - least;
    const low = Math.max(Math.min(least, ...outer), least - spread), high = Math.min(Math.max(most, ...outer), most + spread);
    const margin = 0.05 * (high - low > 1e-6 * Math.abs(high) ? high - low : Math.abs(high) || 1);
    return { min: low >= 0 && low < 0.2 * high ? 0 : low - margin, max: high + margin };
  }

  // A point is [year, value] or [year, forecast, lo80, hi80, lo95, hi95].
  function fan(data) {
    const { since = [], forecasts = [], lines = [], goals = [], zones = [], colours, periods } = data;
    const { number, amount } = wording(data), datasets = [];
    let observed = data.observed ?? [];
    const latest = observed.at(-1);
    if (latest && !zones.length && (goals.length || forecasts.length > 1)) {
      observed = observed.filter(([year]) => year >= latest[0] - Math.max(data.closeUp, 2 * (forecasts[0]?.points.length ?? 0)));
    }
    const said = ([, value, low, high]) => amount(value) + (low < high ? ` (${number(low)} to ${number(high)})` : "");
    const styleOf = place => ({ borderColor: colours[place % colours.length], borderDash: DASHES[place % DASHES.length] });
    function line(label, points, look, lead = []) {
      const path = [...lead.map(([x, y]) => ({ x, y })), ...points.map(point => ({ x: point[0], y: point[1], said: said(point) }))];
      datasets.push({ label, data: path, borderWidth: 2, backgroundColor: look.borderColor, pointRadius: path.length > 1 ? 0 : 3, ...look });
    }
    if (latest) line("Observed", observed, { borderColor: INK });
    if (since.length) line("Observed since", since, { borderColor: INK, backgroundColor: "#fff", showLine: false, pointRadius: 3, borderWidth: 1 });
    for (const { label, place, points } of forecasts) {
      const lead = latest?.[0] === points[0][0] - 1 ? [[latest[0], ...Array(5).fill(latest[1])]] : [];
      const look = styleOf(place), shaded = !place || (forecasts[0].place && forecasts.length <= MOST_BANDS);
      line(label, points, look, lead);
      for (const [level, column, opacity] of shaded ? [[80, 2, "33"], [95, 4, "1c"]] : []) {
        if (!points.some(point => point[column] < point[column + 1])) continue;
        const edge = at => ({ data: [...lead, ...points].map(point => ({ x: point[0], y: point[at] })), borderWidth: 0, pointRadius: 0, pointHoverRadius: 0, order: 1 });
        datasets.push(edge(column), { ...edge(column + 1), label: `${level}% range`, fill: "-1", backgroundColor: look.borderColor + opacity });
      }
    }
    lines.forEach(({ label, points }, place) => {
      const isGuide = place >= lines.length - (data.guides ?? 0);
      line(label, points, isGuide ? { borderColor: "#aab0b8" } : { ...styleOf(forecasts.length + place), borderWidth: forecasts.length ? 1.4 : 2 });
    });
    for (const { label, points } of goals) {
      const [[year, value]] = points, lead = latest && latest[0] < year ? [[latest[0], value]] : [];
      const look = { borderColor: INK, borderWidth: 1, borderDash: [1, 3], pointStyle: "rectRot", pointRadius: [...lead.map(() => 0), 6], clip: false, order: -1 };
      line(`Goal: ${label}`, points, look, lead);
    }
    const points = [...observed, ...since, ...[...forecasts, ...lines, ...goals].flatMap(path => path.points)];
    const numbers = (of, from, to) => of.flatMap(point => point.slice(from, to)).filter(Number.isFinite), years = numbers(points, 0, 1);
    const shown = [...numbers(points, 1, 2), ...numbers(forecasts.length > MOST_BANDS && forecasts[0].place ? [] : points, 2, 4)];
    const range = data.log ? { type: "logarithmic" } : extent(shown, numbers(forecasts[0]?.points ?? [], 4, 6));
    const y = valueAxis(data, { ...range, reverse: data.reverse, grid: { color: FAINT, drawOnChartArea: !zones.length } });
    const banded = new Set(points.filter(point => point[2] < point[3]).map(([year]) => year));
    const x = yearAxis(Math.min(...years) - 0.3, Math.max(...years) + 0.3, periods, data.xLabel);
    return { type: "line", datasets, scales: { x, y }, heading: ({ parsed: { x: year } }) => dated(year, periods) + (banded.has(year) ? ", with 80% ranges" : "") };
  }

  function mix(data) {
    const { years, parts } = data, { amount } = wording(data);
    const datasets = [];
    // Each side of zero is stacked by itself, so that a part which changes sign crosses no other.
    for (const [stack, side] of Object.entries({ above: Math.max, below: Math.min })) {
      parts.filter(part => part.values.some(value => side(value, 0))).forEach(({ label, colour, values }, place) => datasets.push({
        label, stack, fill: place ? "-1" : "origin", backgroundColor: colour, borderColor: "#fff", borderWidth: 0.4, pointRadius: 0, pointHoverRadius: 0,
        data: values.map((value, at) => ({ x: years[at], y: side(value, 0), said: side(value, 0) ? amount(value) : "" })),
      }));
    }
    data.marks.forEach(({ label, points }, place) => datasets.push({
      label, stack: `mark ${place}`, showLine: false, pointRadius: 4, borderColor: INK, borderWidth: 1.5, backgroundColor: "#fff", clip: false, order: -1,
      data: points.map(([x, y]) => ({ x, y, said: amount(y) })),
    }));
    const y = valueAxis(data, { stacked: true, beginAtZero: true, suggestedMax: data.ceiling });
    const heading = ({ parsed: { x } }) => `${x}: ${amount(parts.reduce((sum, part) => sum + part.values[years.indexOf(x)], 0))} in all`;
    return { type: "line", datasets, scales: { x: yearAxis(years[0], years.at(-1)), y }, heading, topDown: true };
  }

  function folded(text, room) {
    const lines = text.match(new RegExp(`\\S.{0,${room}}(?=\\s|$)|\\S{1,${room}}`, "gu")) ?? [""];
    return lines.length > 2 ? [lines[0], `${lines[1]}…`] : lines;
  }

  function bars(data) {
    const { labels, parts, upright, stacked, base, limits = [] } = data, { amount } = wording(data);
    const [across, along] = upright ? ["x", "y"] : ["y", "x"];
    const datasets = parts.map(({ label, colour, values, starts }) => ({
      label: parts.length > 1 ? label : "", backgroundColor: colour, base, barPercentage: 0.95, categoryPercentage: 0.8,
      data: values.map((value, at) => ({ [across]: at, [along]: starts ? [starts[at], starts[at] + value] : value, said: amount(value) })),
    }));
    const callback = upright ? at => labels[at] : function (at) { return folded(labels[at], this.chart.width < 500 ? 18 : 36); };
    const scales = {
      [across]: { type: "category", labels: labels.map((_, at) => at), stacked, grid: { display: false }, ticks: { autoSkip: upright, maxRotation: 0, callback } },
      [along]: valueAxis(data, { stacked, min: limits[0], max: limits[1] }),
    };
    const height = upright ? 0 : 60 + labels.length * Math.max(labels.some(label => label.length > 18) ? 32 : 18, stacked ? 0 : 12 * parts.length);
    return { type: "bar", datasets, scales, axis: across, height, heading: ({ dataIndex }) => labels[dataIndex] };
  }

  // What lies behind or over the data: grades, the start of the forecast, and the line that bars start from.
  const marks = {
    id: "marks",
    beforeDatasetsDraw({ ctx, chartArea: area, scales: { y }, $shown: { data } }) {
      ctx.save();
      (data.zones ?? []).forEach(([name, low, high], place) => {
        const [top, bottom] = [high, low].map(value => y.getPixelForValue(Math.min(Math.max(value, y.min), y.max)));
        ctx.fillStyle = "#f0f1f3";
        if (place % 2) ctx.fillRect(area.left, top, area.width, bottom - top);
        ctx.fillStyle = GREY;
        if (bottom - top > 14) ctx.fillText(name, area.left + 4, top + 12);
      });
      ctx.restore();
    },
    afterDatasetsDraw(chart) {
      const { ctx, chartArea: area, scales: { x }, $shown: { data } } = chart, pointed = chart.tooltip?.getActiveElements()[0];
      ctx.save();
      ctx.fillStyle = INK;
      const at = data.origin ?? data.base;
      if (at >= x.min && at < x.max) ctx.fillRect(x.getPixelForValue(at) - 0.5, area.top, 1, area.height);
      if (data.origin >= x.min && data.origin < x.max) ctx.fillText("Forecast", Math.min(x.getPixelForValue(at) + 4, area.right - 50), area.top + 10);
      ctx.fillStyle = `${GREY}88`;
      if (pointed && data.kind !== "bars") ctx.fillRect(pointed.element.x - 0.5, area.top, 1, area.height);
      ctx.restore();
    },
  };

  function swatch({ borderColor, backgroundColor, borderDash, borderWidth, fill, showLine, pointStyle }) {
    const node = html("i", { "aria-hidden": "true" }, showLine === false ? "○" : pointStyle ? "◆" : "");
    if (node.textContent) return node;
    if (fill || !borderWidth) node.style.background = [backgroundColor].flat()[0];
    else Object.assign(node.style, { height: 0, borderTop: `2px ${borderDash?.length ? "dashed" : "solid"} ${borderColor}` });
    return node;
  }

  function readout({ chart, tooltip }) {
    const box = chart.canvas.nextSibling, { heading, topDown } = chart.$shown;
    const points = (tooltip.dataPoints ?? []).filter(point => point.raw?.said);
    box.hidden = !tooltip.opacity || !points.length;
    if (box.hidden) return;
    const rows = points.map(({ dataset, raw }) => html("div", {}, swatch(dataset), [dataset.label, raw.said].filter(Boolean).join(": ")));
    box.replaceChildren(html("b", {}, heading(points[0])), ...(topDown ? rows.reverse() : rows));
    const beside = tooltip.caretX > chart.width / 2 ? tooltip.caretX - box.offsetWidth - 12 : tooltip.caretX + 12;
    box.style.left = `${Math.max(0, Math.min(beside, chart.width - box.offsetWidth))}px`;
    // In the half of the plot that the values leave free.
    const { top, bottom } = chart.chartArea, below = tooltip.caretY < (top + bottom) / 2 ? bottom - box.offsetHeight : 0;
    box.style.top = `${Math.max(0, chart.options.indexAxis === "y" ? tooltip.caretY - box.offsetHeight - 16 : below)}px`;
  }

  return (element, data) => {
    const shown = { data, ...{ fan, mix, bars }[data.kind](data) }, { type, datasets, scales, axis = "x" } = shown;
    const options = {
      animation: false, maintainAspectRatio: false, indexAxis: axis, scales,
      interaction: { mode: type === "bar" ? "index" : "nearest", axis, intersect: false },
      plugins: { legend: { display: false }, tooltip: { enabled: false, external: readout } },
    };
    let chart = Chart.getChart(element.querySelector("canvas") ?? "");
    if (chart?.config.type !== type) {
      chart?.destroy();
      chart = undefined;
      const plot = html("div", { class: "plot" }, html("canvas", { role: "img" }), html("div", { class: "readout", hidden: "" }));
      element.classList.add("chart");
      element.replaceChildren(plot, html("div", { class: "legend" }));
    }
    const [plot, legend] = element.children, named = new Map(datasets.filter(each => each.label).map(each => [each.label, each]));
    plot.style.height = shown.height ? `${shown.height}px` : "";
    plot.firstChild.setAttribute("aria-label", data.title ?? "");
    legend.replaceChildren(...[...named].map(([label, dataset]) => html("span", {}, swatch(dataset), label)));
    if (chart) {
      Object.assign(chart, { $shown: shown, options, data: { datasets } }).update("none");
      return chart;
    }
    Object.assign(Chart.defaults.font, { family: getComputedStyle(element).fontFamily });
    Chart.defaults.color = INK;
    const remember = { id: "shown", beforeInit: made => (made.$shown = shown) };
    return new Chart(plot.firstChild, { type, data: { datasets }, options, plugins: [remember, marks] });
  };
})();
