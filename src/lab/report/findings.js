// What the comparisons found: the tables of measures, and the sentences. Each comparison is the JSON
// of `keratin compare`, with its `snapshot` added.

const MEASURES = [["flip", "FLIP"], ["rmse", "RMSE"], ["relmse", "Relative MSE"], ["ssim", "SSIM"]];

const SHARED_SEED_NOTE =
  "The two renders have one seed, so they share noise, and a difference under the floor may be real.";

// The squares in which the gate failed, worst first. Those of a layer that the page lacks, such as a
// lone Z channel, are given to the picture.
const failedSquares = ({gate, snapshot}) => (gate?.failed_squares ?? []).map(square =>
  snapshot.layers.some(layer => layer.name === square.layer) ? square : {...square, layer: null});

function addNoiseMark(parent, measures) {
  if (measures.within_noise) add(parent, "span", "within noise", "badge noise");
}

// A comparison with no limits and no gate passes trivially, so that is not worth a badge.
function addVerdict(parent, comparison) {
  const {verdict, gate} = comparison;
  if (verdict !== "passed" || gate) add(parent, "span", verdict, "badge " + verdict);
}

function addMeasures(row, measures) {
  const floors = measures.noise_floor;
  for (const [key] of MEASURES) {
    const cell = add(row, "td");
    add(cell, "span", formatNumber(measures[key]), "value");
    if (floors && floors[key] !== null) add(cell, "span", "floor " + formatNumber(floors[key]), "floor");
  }
  const cell = add(row, "td"), ratio = value => value === null || value >= 100 ? formatNumber(value) : value.toFixed(3);
  add(cell, "span", measures.mean_ratio.every(value => value === null) ? "–" : measures.mean_ratio.map(ratio).join(", "), "value");
  if (floors) add(cell, "span", "± " + formatNumber(Math.max(...floors.mean_ratio), 1), "floor");
}

// Each of `rows` is {name, measures, choose, addBadges}, and may have further `cells`.
function fillTable(table, nameHead, furtherHeads, rows) {
  table.replaceChildren();
  const head = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  for (const text of [nameHead, ...MEASURES.map(([, name]) => name), "Mean ratio: R, G, B", ...furtherHeads])
    add(head, "th", text);
  for (const {name, measures, choose, addBadges, cells = []} of rows) {
    const row = add(body, "tr"), first = add(row, "td", name);
    addBadges(first);
    addMeasures(row, measures);
    for (const text of cells) add(row, "td", text);
    row.tabIndex = 0;
    row.onclick = choose;
    row.onkeydown = event => event.key === "Enter" && choose();
  }
}

function markChosen(table, index) {
  [...table.tBodies[0].rows].forEach((row, i) => row.classList.toggle("chosen", i === index));
}

// `choose` is called with the index of a row that is picked.
function showSummary(comparisons, choose) {
  fillTable(byId("summary"), "Comparison", [], comparisons.map((comparison, i) => ({
    name: comparison.title, measures: comparison, choose: () => choose(i),
    addBadges(cell) {
      addVerdict(cell, comparison);
      addNoiseMark(cell, comparison);
    }})));
  byId("floor-note").hidden = !comparisons.some(comparison => comparison.noise_floor);
}

// Lists `layers`, which are of the comparison's snapshot, in the table and in the menu.
function showLayers(comparison, layers, choose) {
  const total = rgb => rgb[0] + rgb[1] + rgb[2], light = total(comparison.reference_mean);
  const menu = byId("layer");
  menu.replaceChildren();
  byId("by-layer").hidden = menu.parentElement.hidden = layers.length === 1;
  menu.onchange = () => choose(menu.selectedIndex);
  fillTable(byId("layers"), "Layer", ["Reference's light", "Test's light"], layers.map(({name, is_data: isData}, i) => {
    const measures = name === null ? comparison : comparison.layers[name];
    const hasFailed = failedSquares(comparison).some(square => square.layer === name);
    const isLight = !isData && name !== "albedo";
    const share = mean => !isLight || !light ? "–" : (100 * total(mean) / light).toFixed(1) + "%";
    add(menu, "option", (name ?? "picture") + (hasFailed ? " (failed)" : ""));
    return {name: name ?? "picture", measures, choose: () => choose(i),
            addBadges(cell) {
              if (hasFailed) add(cell, "span", "failed", "badge failed");
              addNoiseMark(cell, measures);
            },
            cells: [share(measures.reference_mean), share(measures.test_mean)]};
  }));
}

function showNotes(comparison) {
  const notes = byId("notes"), {gate} = comparison;
  const addAll = (sentences, label, kind) => {
    if (sentences.length) add(notes, "dt", label, kind);
    for (const sentence of sentences) add(notes, "dd", sentence);
  };
  notes.replaceChildren();
  addAll(comparison.failures, "Failed", "failure");
  addAll(comparison.inconclusive ? [comparison.inconclusive] : [], "Inconclusive", "hint");
  // The cards list the keys that differ in any case; these sentences name assets too.
  addAll(comparison.passed ? [] : comparison.changes, "Changed", "change");
  addAll(comparison.hints, "Hint", "hint");
  const sharesNoise = comparison.shared_seed && comparison.noise_floor && !comparison.within_noise;
  addAll([...comparison.notes, ...sharesNoise ? [SHARED_SEED_NOTE] : []], "Notes", "");
  if (gate && !gate.identical)
    addAll([`It would detect a change of ${formatPercent(gate.smallest_bias)} overall, ` +
            `or of ${formatPercent(gate.smallest_local_bias)} in a small square.`], "Noise gate", "");
}

// The line under the heading: how the pictures are displayed, and what the measures leave out.
function showConditions({hdr, snapshot}) {
  const {tone_map: toneMap, exposure, block, mask, sides} = snapshot;
  const isRendered = sides.some(side => !side.is_display);
  byId("conditions").textContent = [
    formatSize(snapshot) + " pixels",
    hdr ? "compared in linear light" : "compared as displayed",
    isRendered && (toneMap === "none" ? "no tone map" : "tone map " + toneMap),
    isRendered && `exposure ${formatShort(exposure)} stops`,
    mask && "measures masked by " + mask,
    block > 1 && `measures over ${block} × ${block} blocks`].filter(Boolean).join(" · ");
}
