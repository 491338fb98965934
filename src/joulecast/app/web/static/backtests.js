// The Backtests screen: how the forecaster did on the past, and a trial of another.
import { figure } from "./figure.js";
import { button, card, cautions, field, fill, h, select, table } from "./dom.js";
import { longTask } from "./long.js";

const FORECASTERS = {
  auto: "the default, a damped trend that knows how wind and solar take off",
  damped_trend: "the recent trend, fading",
  drift: "a straight line through the first and last values",
  naive: "the last value, repeated",
  ets: "exponential smoothing",
  theta: "a smoothed level, and half the trend",
  arima: "ARIMA",
  hybrid: "ARIMA, corrected by XGBoost",
  grey: "the grey model GM(1,1)",
  svr: "support vector regression",
  forest: "a random forest",
};

export function backtestsScreen(work) {
  const controls = h("div.fields.trial");
  const run = longTask(work, "backtest", "Backtesting", blocks => blocks.map(block => card(blocks.length > 1 && block.title, {},
    block.answer.map((sentence, at) => h(at ? "p" : "p.headline", {}, sentence)), cautions(block.cautions),
    h("div.pair", {}, h("div", {}, block.tables.slice(0, 1).map(table)), block.charts.map(chart => figure().show(chart))),
    block.tables.slice(1).map(shown => h("details", {}, h("summary", {}, "Series by series"), table(shown))))));
  const element = h("div.page", {}, h("h1", {}, "How far can you trust it?"),
    h("p.lead", {}, "A backtest goes back to earlier years, forecasts from what was known then, and compares that with what happened."),
    card("", {}, controls, run.status), run.element);
  let rival = "";

  function update() {
    const own = work.study.forecaster?.name ?? work.study.forecaster ?? "auto";
    if (rival === own) rival = "";
    const others = Object.entries(FORECASTERS).filter(([name]) => name !== own).map(([name, text]) => [name, `${name}: ${text}`]);
    fill(controls,
      h("div.field", {}, h("span", {}, "Your forecaster"), h("p", {}, h("strong", {}, own), FORECASTERS[own] && `: ${FORECASTERS[own]}`)),
      field("Try another beside it", select("Try another beside it", [["", "None"], ...others], rival, chosen => { rival = chosen; update(); })),
      h("div.actions", {}, button("Run the backtests", () => run.start({ rival }), { className: "primary" }),
        rival && button(`Forecast with ${rival} from now on`, () => work.change(study => study.forecaster = rival))));
    run.update();
  }

  return { element, update };
}
