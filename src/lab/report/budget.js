// Shows an assessment's error budget: for each part of the pipeline, a bar for its share of the
// error, and a picture of the difference that it makes. All the pictures have one colour scale.

// The quantile of the largest part's differences that the colour scale reaches.
const BUDGET_QUANTILE = 0.98;

// Budgets load asynchronously, so requests are counted and only the latest is shown.
let budgetRequestCount = 0;

// Returns a pixel's difference in the channel that differs most.
const worstChannel = (plane, index) =>
  [0, 1, 2].map(c => channelOf(plane, index, c)).reduce((a, b) => Math.abs(b) > Math.abs(a) ? b : a);

function budgetRange(plane) {
  const sizes = Float32Array.from(plane.values, Math.abs).filter(size => size > 0).sort();
  return sizes.length ? roundNumberAt(roundNumberIndex(sizes[Math.floor(BUDGET_QUANTILE * sizes.length)])) : 1;
}

async function showBudget({error_budget: shares, error_parts: details, snapshot}) {
  const request = ++budgetRequestCount, section = byId("budget"), chart = byId("budget-parts");
  const parts = Object.keys(shares ?? {}).filter(part => shares[part] > 0).sort((a, b) => shares[b] - shares[a]);
  const planes = await Promise.all(parts.map(part => unpackPlane(snapshot.budget[part])));
  if (request !== budgetRequestCount) return;
  section.hidden = !parts.length;
  chart.replaceChildren();
  if (!parts.length) return;
  const range = budgetRange(planes[0]);
  parts.forEach((part, i) => {
    const figure = add(chart, "figure"), caption = add(figure, "figcaption"), plane = planes[i];
    add(caption, "b", part.replaceAll("_", " "));
    add(caption, "b", Math.round(100 * shares[part]) + "%");
    add(add(figure, "div", "", "share"), "div").style.width = 100 * shares[part] + "%";
    figure.append(paint(plane, (index, rgb) =>
      colorAt(DIFFERENCE_SCALE, 0.5 + 0.5 * worstChannel(plane, index) / range, rgb)));
    const change = details[part].mean_change;
    add(figure, "p", `RMSE ${formatNumber(details[part].rmse, 2)} · mean ${change > 0 ? "+" : ""}${formatPercent(change)}`, "small");
  });
  showColorBar(section, DIFFERENCE_SCALE, -range, range, "the part's difference from the reference, in linear radiance");
}
