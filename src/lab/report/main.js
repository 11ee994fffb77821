// The report's entry point: tracks which comparison and layer are shown, and connects the controls
// that repaint them.

const report = JSON.parse(byId("results").textContent);
const viewer = new Viewer(showProbe);

// The layer in the panels. Layers load asynchronously, so requests are counted and only the latest
// is shown.
let shownLayer = null, requestCount = 0;

function showProbe(place) {
  const probe = byId("probe");
  probe.replaceChildren();
  for (const [label, texts] of shownLayer.readOut(place)) {
    const group = add(probe, "div");
    add(group, "p", label, "label");
    texts.forEach((text, c) => add(group, "span", text, texts.length > 1 ? "channel-" + c : ""));
  }
}

function paintSides() {
  const stops = byId("exposure").valueAsNumber, range = shownLayer.dataRange;
  byId("stops").value = `${stops > 0 ? "+" : ""}${formatShort(stops)} stops`;
  for (const name of ["reference", "test"]) {
    const figure = byId(name), side = shownLayer[name];
    viewer.images[name] = shownLayer.paintSide(side, stops);
    figure.querySelector("figcaption span").textContent = `${shownLayer.name ?? "picture"}, ${formatSize(side.values)}`;
    if (range) showColorBar(figure, GREY_SCALE, range.low / 2 ** stops, range.high / 2 ** stops, shownLayer.name ?? "value");
    else figure.querySelector(".color-bar").replaceChildren();
  }
  viewer.draw();
}

function paintDifference() {
  const range = roundNumberAt(shownLayer.differenceIndex - byId("gain").valueAsNumber);
  const unit = shownLayer.isData ? "difference in " + (shownLayer.name ?? "value")
      : shownLayer.test.displayed ? "linear light on the display; white is 1" : "linear radiance, before exposure";
  viewer.images.difference = shownLayer.paintDifference(range);
  showColorBar(byId("difference"), DIFFERENCE_SCALE, -range, range, unit);
  viewer.draw();
}

function paintFlip(comparison) {
  const figure = byId("flip"), {block, mask} = comparison.snapshot;
  viewer.images.flip = shownLayer.paintFlip();
  figure.hidden = !viewer.images.flip;
  figure.querySelector("figcaption b").textContent = comparison.hdr && !shownLayer.isData ? "HDR-FLIP" : "LDR-FLIP";
  figure.querySelector("figcaption span").textContent =
      [mask && "masked", block > 1 && `in ${block} × ${block} blocks`].filter(Boolean).join(", ");
  showColorBar(figure, FLIP_SCALE, 0, 1, "perceived error; 0 is invisible");
}

// Lays out the panels: two to a row for wide images, and otherwise all in one row.
function arrangePanels({width, height}, panelCount) {
  const panels = byId("panels").style;
  panels.setProperty("--aspect", width / height);
  panels.setProperty("--columns", width > 1.4 * height ? 2 : panelCount);
}

async function showLayer(comparison, layers, index) {
  const request = ++requestCount, {snapshot} = comparison;
  byId("panels").ariaBusy = "true";
  arrangePanels(snapshot, layers[index].flip ? 4 : 3);
  const layer = await Layer.unpack(snapshot, layers[index]);
  if (request !== requestCount) return;
  shownLayer = layer;
  markChosen(byId("layers"), index);
  byId("layer").selectedIndex = index;
  viewer.setSize(snapshot);
  viewer.tiles = failedTiles(comparison).filter(tile => tile.layer === layer.name).map(({x, y, side}, i) => (
    {x: x - snapshot.origin[0], y: y - snapshot.origin[1], side, isWorst: i === 0}));
  paintFlip(comparison);
  paintSides();
  paintDifference();
  const {x, y, side} = viewer.tiles[0] ?? {x: 0, y: 0, side: Infinity};
  showProbe(viewer.probed ?? {x: (Math.max(x, 0) + Math.min(x + side, snapshot.width)) / 2,
                              y: (Math.max(y, 0) + Math.min(y + side, snapshot.height)) / 2});
  byId("panels").ariaBusy = "false";
}

// Shows a comparison, at the layer that failed worst, or else at the layer that was shown before.
function showComparison(index) {
  const comparison = report.comparisons[index], {snapshot} = comparison, tiles = failedTiles(comparison);
  const layers = snapshot.layers, wanted = tiles.length ? tiles[0].layer : shownLayer?.name;
  const choose = layerIndex => showLayer(comparison, layers, layerIndex).catch(showProblem);
  markChosen(byId("summary"), index);
  byId("title").textContent = comparison.title;
  byId("title").hidden = report.comparisons.length === 1;
  addVerdict(byId("title"), comparison);
  byId("outline-switch").hidden = !tiles.length;
  showConditions(comparison);
  showSources(snapshot.sides, new Set(snapshot.changed_keys));
  showNotes(comparison);
  showBudget(comparison).catch(showProblem);
  showLayers(comparison, layers, choose);
  choose(Math.max(layers.findIndex(layer => layer.name === wanted), 0));
}

function showProblem(error) {
  byId("problem").hidden = false;
  byId("problem").textContent = "This browser could not show the pictures: " + error.message;
}

byId("exposure").oninput = () => shownLayer && paintSides();
byId("gain").oninput = () => shownLayer && paintDifference();
byId("heading").textContent = report.heading;
document.title = report.heading + " – keratin report";
if (report.comparisons.length) {
  document.querySelector("main").hidden = false;
  showSummary(report.comparisons, showComparison);
  showComparison(Math.max(report.comparisons.findIndex(comparison => !comparison.passed), 0));
} else {
  byId("conditions").textContent = "There are no pictures that differ.";
}
