// What the comparisons found: the tables of measures, and the sentences. Each comparison is the JSON
// of `keratin compare`, with its `snapshot` added.

const MEASURES = [["flip", "FLIP"], ["rmse", "RMSE"], ["relmse", "Relative MSE"], ["ssim", "SSIM"]];

// The squares in which the gate failed, worst first.
const failedSquares = comparison => comparison.gate?.failed_squares ?? [];

// A comparison with no limits and no gate passes trivially, so that is not worth a badge.
function addVerdict(parent, comparison) {
  const verdict = comparison.verdict ?? (comparison.passed ? "passed" : "failed");
  if (verdict !== "passed" || comparison.gate) add(parent, "span", verdict, "badge " + verdict);
}

function addMeasures(row, measures) {
  const floors = measures.noise_floor;
  for (const [key] of MEASURES) {
    const cell = add(row, "td");
    add(cell, "span", formatNumber(measures[key]), "value");
    if (floors && floors[key] !== null) add(cell, "span", "floor " + formatNumber(floors[key]), "floor");
  }
  const cell = add(row, "td"), ratio = value => value === null || value >= 100 ? formatNumber(value) : value.toFixed(3);
  add(cell, "span", measures.mean_ratio.map(ratio).join(", "), "value");
  if (floors) add(cell, "span", "± " + formatNumber(Math.max(...floors.mean_ratio), 1), "floor");
  if (measures.within_noise) add(row.cells[0], "span", "within noise", "badge noise");
}

// Each of `rows` is {name, measures, choose}, and may have `decorate(cell)` and further `cells`.
function fillTable(table, nameHead, furtherHeads, rows) {
  table.replaceChildren();
  const head = add(add(table, "thead"), "tr"), body = add(table, "tbody");
  for (const text of [nameHead, ...MEASURES.map(([, name]) => name), "Mean ratio: R, G, B", ...furtherHeads])
    add(head, "th", text);
  for (const {name, measures, choose, decorate, cells = []} of rows) {
    const row = add(body, "tr"), first = add(row, "td", name);
    decorate?.(first);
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
  fillTable(byId("summary"), "Comparison", [], comparisons.map((comparison, i) => (
    {name: comparison.title, measures: comparison, choose: () => choose(i), decorate: cell => addVerdict(cell, comparison)})));
  byId("floor-note").hidden = !comparisons.some(comparison => comparison.noise_floor);
}

// Lists `layers`, which are of the comparison's snapshot, in the table and in the menu.
function showLayers(comparison, layers, choose) {
  const total = rgb => rgb[0] + rgb[1] + rgb[2], light = total(comparison.reference_mean);
  const menu = byId("layer");
  menu.replaceChildren();
  menu.onchange = () => choose(menu.selectedIndex);
  fillTable(byId("layers"), "Layer", ["Reference's light", "Test's light"], layers.map(({name, is_data: isData}, i) => {
    const measures = name === null ? comparison : comparison.layers[name];
    const hasFailed = failedSquares(comparison).some(square => square.layer === name);
    const share = mean => isData || !light ? "–" : (100 * total(mean) / light).toFixed(1) + "%";
    add(menu, "option", (name ?? "picture") + (hasFailed ? " (failed)" : ""));
    return {name: name ?? "picture", measures, choose: () => choose(i),
            decorate: cell => hasFailed && add(cell, "span", "failed", "badge failed"),
            cells: [share(measures.reference_mean), share(measures.test_mean)]};
  }));
}

function showNotes(comparison) {
  const notes = byId("notes"), {gate} = comparison;
  const addAll = (sentences, label, kind) => {
    for (const sentence of sentences) {
      const note = add(notes, "p", "", "note " + kind);
      add(note, "b", label);
      note.append(sentence);
    }
  };
  notes.replaceChildren();
  addAll(comparison.failures, comparison.verdict === "inconclusive" ? "Inconclusive" : "Failed", "failure");
  addAll(comparison.changes ?? [], "Changed", "change");
  addAll(comparison.hints, "Hint", "hint");
  addAll(comparison.notes ?? [], "Note", "");
  if (comparison.shared_seed)
    addAll(["The two renders share a seed, and so much of their noise. The floors are for independent noise."], "Note", "");
  if (gate)
    addAll([`It could have detected a change of ${formatPercent(gate.smallest_bias)} over the whole picture, ` +
            `or of ${formatPercent(gate.smallest_local_bias ?? null)} in a small part of it.`], "Noise gate", "");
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
