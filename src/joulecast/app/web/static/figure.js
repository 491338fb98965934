// A chart with its title, or with `controls` that say what it shows. The report's script draws it.
import { h } from "./dom.js";

export function figure(controls) {
  const [title, plot] = [h(controls ? "h2.unseen" : "h2"), h("div")];
  const element = h("figure.plotted", {}, h("figcaption.title-row", {}, title, controls), plot);

  function show(chart) {
    element.hidden = !chart;
    if (chart) {
      [title.textContent, title.title] = [chart.title, `${chart.title}. ${chart.caption}`];
      // It must be in the page to be measured.
      if (element.isConnected) drawChart(plot, chart.data);
      else new ResizeObserver((_, watch) => {
        if (!plot.clientWidth) return;
        watch.disconnect();
        drawChart(plot, chart.data);
      }).observe(plot);
    }
    return element;
  }

  return { element, show };
}
