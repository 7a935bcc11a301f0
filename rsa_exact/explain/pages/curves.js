// The curve of a query or a claim, and the phase diagram of a claim.

const PATIENCE = 3000; // milliseconds, after which no fourth or finer sample is begun
const KINDS = {
  holds: "holds",
  fails: "fails",
  unsure: "too close to tell",
  outside: "not assumed or not defined",
};

// Whether floats find a condition true or false. It is null where they cannot tell.
function truth(condition, values) {
  if (condition.parts) {
    const found = condition.parts.map((part) => truth(part, values)),
      decisive = !condition.needsAll;
    return found.includes(decisive) ? decisive : found.includes(null) ? null : !decisive;
  }
  if (condition.margin === null) return condition.wanted.includes(0);
  const margin = values[condition.margin],
    size = condition.sides.reduce((sum, i) => sum + Math.abs(values[i]), 0);
  return Math.abs(margin) > 1e-11 * size ? condition.wanted.includes(Math.sign(margin)) : null;
}

function kindOf({ claim, premise }, values) {
  if (!claim) return "plain";
  if (!values.length || truth(premise, values) === false) return "outside";
  return { true: "holds", false: "fails", null: "unsure" }[truth(claim, values)];
}

// Finer and finer samples, a few at a time, so that a large model does not hold up the sliders.
function refining(sizes, sample, redraw) {
  let key, job, done, timer;
  function work() {
    const until = performance.now() + 25;
    while (job && (!done || performance.now() < until)) {
      const { done: isOver, value } = job.next();
      if (isOver) job = null;
      else done = value ?? done;
    }
    redraw(done, !!job);
    if (job) timer = setTimeout(work, 5);
  }
  function* samples() {
    const start = performance.now();
    for (const [n, size] of sizes.entries())
      if (n < 3 || performance.now() - start < PATIENCE) yield yield* sample(size);
  }
  return (newKey) => {
    clearTimeout(timer);
    if (newKey !== key) [key, job, done] = [newKey, samples(), null];
    work();
  };
}

// The curve against one parameter, and for a claim in several, the phase diagram of two.
function charts(parent, curve, model) {
  const names = model.parametersOf(curve.function),
    { point, sliders } = model;
  const made = figure(parent, curve);
  const first = model.values(
    curve.function,
    Object.fromEntries([...sliders].map(([name, x]) => [name, x.start])),
  );
  const size = ({ place }) => Math.abs(first[place]);
  const largest = curve.claim ? curve.lines : [...curve.lines].sort((a, b) => size(b) - size(a));
  const lines = curve.lines.filter((line) => largest.slice(0, curve.most).includes(line));
  const numbers = legend(
    made,
    lines.map((line, n) => [`line-${n}`, line.text]),
  ).map((entry, n) => {
    if (lines[n].html) entry.innerHTML = lines[n].html;
    if (entry.textContent) entry.append(":");
    return element(entry.parentNode, "b", { class: "number" });
  });
  function current() {
    const values = model.values(curve.function);
    return lines.map(({ place }) => values[place]);
  }
  const views = [() => current().forEach((value, n) => (numbers[n].textContent = brief(value, 4)))];
  if (lines.length < curve.lines.length)
    element(made, "p", { class: "note" }, `${lines.length} of ${curve.lines.length} rows`);
  if (!names.length) return views;

  const span = (name) => [sliders.get(name).low, sliders.get(name).high];
  const valuesAt = (moved) => model.values(curve.function, { ...point, ...moved });
  const keyOf = (...free) =>
    JSON.stringify([free, names.map((name) => (free.includes(name) ? span(name) : point[name]))]);

  function chart(figure, free, sizes, sample, draw) {
    const upright = free.length > 1 && axis(figure, "up", names, free, 1, model);
    const svg = element(figure, "svg", { role: "img", "aria-label": figure.firstChild.textContent });
    const across = axis(figure, "across", names, free, 0, model),
      key = element(figure, "div");
    svg.onclick = (event) => svg.valuesAt(event).forEach((value, i) => sliders.get(free[i])?.moveTo(value));
    const update = refining(sizes, sample, (samples, isBusy) => {
      const kinds = new Set(draw(svg, samples));
      figure.ariaBusy = isBusy;
      key.replaceChildren();
      const marks = (curve.crossovers ?? []).map(({ text }) => ["crossover", `crossover at ${text}`]);
      if (curve.claim) legend(key, [...Object.entries(KINDS).filter(([kind]) => kinds.has(kind)), ...marks]);
    });
    views.push(() => (across(), upright && upright(), update(keyOf(...free))));
  }

  const along = [names[0]];
  chart(
    made,
    along,
    [4, 24, 200],
    function* (size) {
      const [low, high] = span(along[0]),
        xs = [],
        values = [];
      for (let i = 0; i <= size; i++) {
        xs.push(low + (i / size) * (high - low));
        values.push(valuesAt({ [along[0]]: xs[i] }));
        yield;
      }
      return { xs, values };
    },
    (svg, { xs, values }) => {
      const kinds = values.map((found, i) => kindOf(curve, values[Math.min(Math.max(i, 1), xs.length - 2)]));
      const crossovers = (curve.crossovers ?? []).map(({ at }) => at);
      const heights = lines.map(({ place }) => values.map((found) => found[place]));
      curves(svg, { xs, lines: heights, kinds, crossovers, at: point[along[0]], now: current() });
      return kinds;
    },
  );
  if (!curve.claim || names.length < 2) return views;

  const plane = names.slice(0, 2),
    diagram = figure(parent, { role: "Where it holds" });
  chart(
    diagram,
    plane,
    [2, 8, 20, 50, 120, 280],
    function* (size) {
      const middle = (axis, i) =>
        span(plane[axis]).reduce((low, high) => low + ((i + 0.5) / size) * (high - low));
      const rows = Array.from({ length: size }, () => []);
      for (let j = 0; j < size; j++)
        for (let i = 0; i < size; i++) {
          rows[j].push(kindOf(curve, valuesAt({ [plane[0]]: middle(0, i), [plane[1]]: middle(1, j) })));
          yield;
        }
      return rows;
    },
    (svg, kinds) => {
      phases(svg, {
        across: span(plane[0]),
        upright: span(plane[1]),
        kinds,
        at: plane.map((name) => point[name]),
      });
      return kinds.flat();
    },
  );
  element(diagram, "p", { class: "note" }, "Sampled in floats: a picture, and no proof.");
  return views;
}

// The name of a chart's axis, which can be chosen if some parameter has none. It gives the function that shows it.
function axis(parent, kind, names, free, place, model) {
  const made = element(parent, "p", { class: kind });
  if (names.length === free.length) return () => (made.innerHTML = model.sliders.get(free[place]).html);
  const select = element(made, "select", { "aria-label": `parameter ${kind}` });
  for (const name of names) element(select, "option", {}, name);
  select.onchange = () => {
    if (free.includes(select.value)) free.reverse();
    free[place] = select.value;
    model.show();
  };
  return () => (select.value = free[place]);
}
