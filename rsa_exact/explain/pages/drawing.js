// Bars, curves and the phase diagram. They draw what they are given, and know nothing of RSA.

function element(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const made = isDrawn
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return parent.appendChild(made);
}

function figure(parent, { role, html, query }) {
  const made = element(parent, "figure", { "aria-label": query ?? role }),
    caption = element(made, "figcaption");
  element(caption, "b", {}, role);
  element(caption, "span").innerHTML = html ?? "";
  allowBreaks(caption, true);
  return made;
}

function legend(parent, entries) {
  const list = element(parent, "p", { class: "legend" });
  return entries.map(([kind, text]) => {
    const entry = element(list, "span");
    element(entry, "i", { class: kind });
    return element(entry, "span", {}, text);
  });
}

function brief(x, digits = 3) {
  if (!Number.isFinite(x)) return "–";
  const text =
    x === 0
      ? "0"
      : Math.abs(x) < 1e-3 || Math.abs(x) >= 1e6
        ? x.toExponential(digits - 1)
        : Math.abs(x) < 1000
          ? x.toPrecision(digits)
          : x.toFixed(0);
  return text.replace(/^-/, "−");
}

// The least of 1, 2 and 5, times a power of ten, that is not below x.
function roundUp(x) {
  const unit = 10 ** Math.floor(Math.log10(x));
  return tidy(unit * [1, 2, 5, 10].find((factor) => factor * unit >= x * (1 - 1e-9)));
}

const tidy = (x) => Number(x.toPrecision(12));

function ticks(low, high, count) {
  const step = roundUp((high - low) / count),
    found = [];
  for (let n = Math.ceil(low / step - 1e-9); n * step <= high + step * 1e-9; n++) found.push(tidy(n * step));
  return found;
}

// A bar for each label, and a thinner one for its prior. It gives the function that moves them.
function bars(parent, labels, { isChance, hasPrior, isUpright }) {
  const list = element(parent, "div", { class: isUpright ? "columns" : "bars" });
  const rows = labels.map((label) => {
    const row = element(list, "div", { class: "bar" });
    element(row, "span", { class: "label" }, label);
    const track = element(row, "span", { class: "track" });
    const fills = ["posterior", "prior"]
      .slice(0, 1 + hasPrior)
      .map((kind) => element(track, "i", { class: kind }));
    return { row, label, fills, number: element(row, "span", { class: "number" }) };
  });
  if (isUpright) {
    const axis = element(parent, "div", { class: "axis" });
    const shares = labels.some((label) => label.length > 7) ? [0, 1] : [0, 0.25, 0.5, 0.75, 1];
    for (const share of shares) element(axis, "span", {}, labels[Math.round(share * (labels.length - 1))]);
  }
  return (values, priors = []) => {
    const all = [...values, ...priors].filter(Number.isFinite);
    const size = all.reduce((most, x) => Math.max(most, Math.abs(x)), 0);
    const top = isChance && !isUpright ? 1 : roundUp(size || 1),
      bottom = all.some((x) => x < 0) ? -top : 0;
    list.dataset.top = top;
    rows.forEach(({ row, label, fills, number }, i) => {
      fills.forEach((fill, kind) => {
        const x = [values, priors][kind][i] || 0;
        fill.style.setProperty("--from", `${(100 * (Math.min(x, 0) - bottom)) / (top - bottom)}%`);
        fill.style.setProperty("--size", `${(100 * Math.abs(x)) / (top - bottom)}%`);
      });
      number.textContent = brief(values[i]);
      row.title = `${label}: ${brief(values[i])}${hasPrior ? `, prior ${brief(priors[i])}` : ""}`;
    });
  };
}

// Axes at the size that the svg has on the screen, so that their text is as large as the page's.
function frame(svg, [x0, x1], [y0, y1]) {
  svg.replaceChildren();
  const em = parseFloat(getComputedStyle(svg).fontSize),
    { width, height } = svg.getBoundingClientRect();
  const marks = ticks(y0, y1, height / em / 3.5),
    longest = Math.max(...marks.map((y) => `${y}`.length));
  const left = (1 + 0.62 * longest) * em,
    right = width - em,
    top = 0.7 * em,
    bottom = height - 1.8 * em;
  const x = (value) => left + ((value - x0) / (x1 - x0)) * (right - left);
  const y = (value) => bottom - ((value - y0) / (y1 - y0)) * (bottom - top);
  const under = element(svg, "g");
  for (const value of marks) {
    element(svg, "line", { class: "rule", x1: left, x2: right, y1: y(value), y2: y(value) });
    element(svg, "text", { x: left - 0.5 * em, y: y(value) + 0.35 * em, "text-anchor": "end" }, value);
  }
  for (const value of ticks(x0, x1, width / em / 6))
    element(svg, "text", { x: x(value), y: height - 0.4 * em, "text-anchor": "middle" }, value);
  // The values under a pointer.
  svg.valuesAt = ({ clientX, clientY }) => {
    const box = svg.getBoundingClientRect();
    return [
      x0 + ((clientX - box.left - left) / (right - left)) * (x1 - x0),
      y0 + ((bottom - clientY + box.top) / (bottom - top)) * (y1 - y0),
    ];
  };
  return { x, y, under, top, bottom };
}

// Bands across a chart, one for each run of cells of the same kind.
function bands(group, kinds, edge, top, bottom) {
  for (let start = 0, end = 1; end <= kinds.length; end++) {
    if (kinds[end] === kinds[start]) continue;
    const place = { x: edge(start), width: edge(end) - edge(start), y: top, height: bottom - top };
    element(group, "rect", { class: kinds[start], ...place });
    start = end;
  }
}

// `lines` have a value for each of `xs`, and `now` has the sliders' own place on each.
function curves(svg, { xs, lines, kinds, crossovers, at, now }) {
  const all = lines.flat().filter(Number.isFinite);
  let low = all.length ? Math.min(...all) : 0,
    high = all.length ? Math.max(...all) : 1;
  const pad = high - low > 1e-9 * Math.abs(high) + 1e-200 ? 0.06 * (high - low) : 0.1 * Math.abs(high) || 0.1;
  [low, high] = [low >= 0 ? Math.max(low - pad, 0) : low - pad, high + pad];
  const { x, y, under, top, bottom } = frame(svg, [xs[0], xs.at(-1)], [low, high]);
  under.style.opacity = 0.5;
  bands(under, kinds, (i) => x((xs[Math.max(i - 1, 0)] + xs[Math.min(i, xs.length - 1)]) / 2), top, bottom);
  for (const place of crossovers.filter((place) => xs[0] <= place && place <= xs.at(-1)))
    element(svg, "line", { class: "crossover", x1: x(place), x2: x(place), y1: top, y2: bottom });
  element(svg, "line", { class: "cursor", x1: x(at), x2: x(at), y1: top, y2: bottom });
  lines.forEach((values, n) => {
    const step = (value, i) => `${Number.isFinite(values[i - 1]) ? "L" : "M"}${x(xs[i])} ${y(value)}`;
    const d = values.map((value, i) => (Number.isFinite(value) ? step(value, i) : "")).join("");
    const isSame = (other) => other.every((value, i) => Math.abs(y(value) - y(values[i])) < 1);
    const covered = lines.slice(0, n).filter(isSame).length; // lines under it, which show between its dashes
    element(svg, "path", { class: `line line-${n}`, d, "stroke-dasharray": `10 ${10 * covered}` });
    if (Number.isFinite(now[n])) element(svg, "circle", { class: `dot line-${n}`, cx: x(at), cy: y(now[n]) });
  });
}

// `kinds` has a row of cells for each band of the upright parameter, from the bottom.
function phases(svg, { across, upright, kinds, at }) {
  const { x, y, under } = frame(svg, across, upright);
  const between = ([low, high], share) => low + share * (high - low);
  kinds.forEach((row, j) => {
    const [bottom, top] = [j, j + 1].map((edge) => y(between(upright, edge / kinds.length)));
    bands(under, row, (i) => x(between(across, i / row.length)), top, bottom);
  });
  element(svg, "circle", { class: "dot here", cx: x(at[0]), cy: y(at[1]) });
}
