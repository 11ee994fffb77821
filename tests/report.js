// Appended to a report by report.sh, which defines CHECKS and GIVEN_PNG. It uses the page as a person
// would, through its controls and what they draw, and logs a verdict.
(async () => {
  const find = selector => document.querySelector(selector);
  const textOf = selector => find(selector).innerText;
  const check = (holds, what) => { if (!holds) throw new Error(what); };
  const settle = async () => {
    do await new Promise(go => setTimeout(go, 20)); while (find("#panels").ariaBusy !== "false");
  };
  const slide = (id, value) => {
    find(id).value = value;
    find(id).dispatchEvent(new Event("input"));
  };
  const chooseRow = async (table, start) => {
    [...find(table + " tbody").rows].find(row => row.cells[0].textContent.startsWith(start)).click();
    await settle();
  };
  const canvasOf = figure => find(figure + " canvas");
  const pixelsOf = (canvas, x = 0, y = 0, width = canvas.width, height = canvas.height) =>
    canvas.getContext("2d").getImageData(x, y, width, height).data;
  const brightness = pixels => pixels.reduce((sum, value, i) => sum + (i % 4 < 3 ? value : 0), 0);
  const countColor = (figure, [r, g, b]) => pixelsOf(canvasOf(figure))
      .reduce((sum, value, i, all) => sum + (i % 4 === 0 && value === r && all[i + 1] === g && all[i + 2] === b), 0);

  // `u` and `v` are shares of the panel's width and height.
  const send = (figure, type, u, v, more = {}) => {
    const box = canvasOf(figure).getBoundingClientRect(), Kind = type === "wheel" ? WheelEvent : PointerEvent;
    canvasOf(figure).dispatchEvent(new Kind(type, {clientX: box.left + u * box.width, clientY: box.top + v * box.height, ...more}));
  };
  const probed = label => [...[...find("#probe").children].find(group => group.firstChild.textContent === label)
      .querySelectorAll("span")].flatMap(span => span.textContent.replace("−", "-").split(",").map(Number));

  // The largest difference between the given PNG and a panel that it fills, at its pixels' centres.
  const distanceFromGiven = async figure => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(GIVEN_PNG), c => c.charCodeAt(0))]));
    const given = new OffscreenCanvas(image.width, image.height), shown = canvasOf(figure);
    given.getContext("2d").drawImage(image, 0, 0);
    const wanted = pixelsOf(given), drawn = pixelsOf(shown);
    const at = (i, size, shownSize) => Math.floor((i + 0.5) / size * shownSize);
    return wanted.reduce((worst, value, i) => {
      const x = at((i >> 2) % image.width, image.width, shown.width), y = at(Math.floor((i >> 2) / image.width), image.height, shown.height);
      return Math.max(worst, Math.abs(value - drawn[4 * (y * shown.width + x) + i % 4]));
    }, 0);
  };

  const checks = {
    async assessment() {
      check(textOf("#heading").endsWith("<i>.json") && textOf("#title").startsWith("<img src=x>") && !find("img, i"), "names stay text");
      check(/\d+ samples.*materials\.m.*karis.*roughness\s*0\.25/s.test(textOf("#test-source")), "the header has the candidate's parameters");
      check(/aces.*hair_coverage.*4 × 4/.test(textOf("#conditions")), "the header has the tone map, mask and blocks");
      const [shader, same] = [...find("#summary tbody").rows].map(row => row.innerText);
      check(shader.match(/floor/g).length === 4, "each measure has its floor");
      check(!shader.includes("within noise") && same.includes("within noise"), "only noise is marked as noise");
      while (find("#budget").hidden) await settle();
      check(/shader\s*\d+%/.test(textOf("#budget-parts")) && brightness(pixelsOf(canvasOf("#budget-parts"))) > 0, "the budget has shares and pictures");
      const distance = await distanceFromGiven("#reference");
      check(distance <= 2, `the reference is shown whole, as convert shows it, and not ${distance} codes off`);
      check(/0\s+0.25\s+0.5\s+0.75\s+1\s+perceived/.test(textOf("#flip .color-bar")), "FLIP has a colour bar");
      const bar = textOf("#difference .color-bar");
      check(/^−[\d.]+\s.*\+[\d.]+\s+linear radiance/s.test(bar), "the difference has a colour bar");
      slide("#gain", 3);
      check(textOf("#difference .color-bar") !== bar, "the bar follows the gain");

      send("#test", "pointermove", 1.5 / 48, 2.5 / 40);
      check(probed("Pixel").join() === "1,2" && probed("Reference, linear").join() === "0.12345,0.5,2", "the probe reads the masked sky");
      send("#test", "pointermove", 0.51, 0.51);
      const gap = probed("Test, linear")[0] - probed("Reference, linear")[0];
      check(gap !== 0 && Math.abs(probed("Test − reference")[0] / gap - 1) < 0.01, "the probe gives the error");

      send("#test", "pointermove", 10.5 / 48, 30.5 / 40);
      for (let i = 0; i < 5; i++) send("#test", "wheel", 10.5 / 48, 30.5 / 40, {deltaY: -100});
      send("#flip", "pointermove", 10.5 / 48, 30.5 / 40);
      check(probed("Pixel").join() === "10,30", "every panel zooms about the pointer");
      send("#test", "pointerdown", 0.75, 0.5);
      const grabbed = probed("Pixel").join();
      check(probed("Pixel")[0] === 16, "five notches zoom four times");
      send("#test", "pointermove", 0.25, 0.5);
      send("#test", "pointerup", 0.25, 0.5);
      send("#test", "pointermove", 0.25, 0.5);
      check(probed("Pixel").join() === grabbed, "a drag pans");
      find("#zoom-fit").click();

      find("#wiped").click();
      const half = side => brightness(pixelsOf(canvasOf("#both"), side * (canvasOf("#both").width / 2 + 4 | 0), 0, canvasOf("#both").width / 2 - 4 | 0));
      slide("#wipe", 100);
      const left = half(0);
      slide("#wipe", 0);
      const right = half(1);
      check(half(0) !== left, "the two sides differ");
      slide("#wipe", 50);
      check(half(0) === left && half(1) === right, "the wipe has the reference on its left");
      slide("#exposure", -2);
      const whole = half(0);
      check(whole < 0.7 * left, "the exposure darkens");
      await chooseRow("#layers", "hair_R");
      check(half(0) > 0 && half(0) < whole / 2, "a lobe is part of the picture");
    },

    async screenshot() {
      check(await distanceFromGiven("#test") === 0, "a larger screenshot keeps its own pixels");
      send("#test", "pointermove", 0.02, 0.02);
      check(probed("Reference, linear")[2] === 2 && probed("Reference, as compared")[2] < 1, "the probe reads before and after the tone map");
      check(probed("Test − reference").every(gap => Math.abs(gap) < 0.01), "the error is of what is displayed");
    },

    async failure() {
      const worstColor = [255, 233, 61];
      check(find("#layer").value === "depth (failed)", "it opens on the layer that failed, and not " + find("#layer").value);
      check(/Failed.*depth.*Changed.*objects\.ball/s.test(textOf("#notes")), "it says what failed and what changed");
      check(canvasOf("#test").width >= 240, "a small picture is shown large");
      check(countColor("#test", worstColor) > 0, "the worst square is outlined");
      const {width, height} = canvasOf("#test"), pixels = pixelsOf(canvasOf("#test"));
      const marked = [...Array(width * height).keys()].filter(i => worstColor.every((value, c) => pixels[4 * i + c] === value));
      const middle = values => (Math.min(...values) + Math.max(...values)) / 2;
      send("#test", "pointermove", middle(marked.map(i => i % width)) / width, middle(marked.map(i => i / width | 0)) / height);
      const [x, y] = probed("Pixel");
      check(Math.hypot(x - 41, y - 34) < 7, `the outline is on the ball, and not at ${x}, ${y}`);
      find("#outlines").click();
      check(countColor("#test", worstColor) === 0, "the outlines can be hidden");
    }};

  await settle();
  await checks[CHECKS]();
  check(find("#problem").hidden, "no problem is reported");
  check(performance.getEntriesByType("resource").length === 0, "no other file is read");
  return "passed: " + CHECKS;
})().catch(error => `failed: ${CHECKS}: ${error.message}`).then(verdict => console.log("The report " + verdict));
