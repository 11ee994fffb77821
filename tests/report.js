// Appended to a report by report.sh. It uses the page as a person would, and logs a verdict.
(async () => {
  const find = selector => document.querySelector(selector);
  const check = (holds, what) => { if (!holds) throw new Error(what); };
  const until = async holds => { while (!holds()) await new Promise(go => setTimeout(go, 10)); };
  const brightness = (id, from = 0, to = 1) => {
    const canvas = find(id), {width, height} = canvas;
    const {data} = canvas.getContext("2d").getImageData(from * width, 0, (to - from) * width, height);
    return data.reduce((sum, value, i) => sum + (i % 4 < 3 ? value : 0), 0);
  };
  const slide = (id, value) => {
    find(id).value = value;
    find(id).dispatchEvent(new Event("input"));
  };

  await until(() => find("#title").textContent);
  check(find("#title").textContent.startsWith("<img src=x>") && !find("img"), "names stay text");
  check(brightness("#flip") > 0 && brightness("#difference") > 0, "the error maps are drawn");

  slide("#wipe", 100);
  const left = brightness("#view", 0, 0.5);
  slide("#wipe", 0);
  const right = brightness("#view", 0.5, 1);
  check(brightness("#view", 0, 0.5) !== left, "the two sides differ");
  slide("#wipe", 50);
  check(brightness("#view") === left + right, "the wipe has the reference on its left");

  slide("#exposure", -2);
  check(brightness("#view") < 0.7 * (left + right), "the exposure darkens");
  const whole = brightness("#view");
  [...find("#layers tbody").rows].find(row => row.cells[0].textContent === "hair_R").click();
  await until(() => find("#title").textContent.endsWith("hair_R"));
  check(brightness("#view") > 0 && brightness("#view") < whole / 2, "a lobe is part of the picture");
  check(performance.getEntriesByType("resource").length === 0, "no other file is read");
  return "passed";
})().catch(error => "failed: " + error.message).then(verdict => console.log("The report " + verdict));
