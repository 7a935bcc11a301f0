// Sliders, wired to exported functions and to the charts. exhibit.py says what `data` holds.

const kept = () => new URLSearchParams(location.hash.slice(1));

function explore(number, data, functions) {
  const section = document.querySelectorAll(".exploration")[number];
  const part = (name) => section.querySelector(`.${name}`);
  const prefix = number ? `${number + 1}.` : "";
  const point = Object.create(null),
    situation = new Map(Object.entries(data.situation));
  const sliders = new Map(),
    views = [];

  const latest = []; // each function's last arguments and result
  function call(n, at) {
    const given = data.parameters[n].map((name) => [name, at[name]]);
    if (latest[n]?.given !== `${given}`)
      latest[n] = { given: `${given}`, result: functions[n](Object.fromEntries(given)) };
    return latest[n].result;
  }
  const broken = (at) => {
    const values = data.guards.length ? call(data.guarded, at) : [];
    return data.guards.find((_, i) => values[i] < 0);
  };
  const model = {
    point,
    situation,
    sliders,
    show,
    keep,
    parametersOf: (n) => data.parameters[n],
    values: (n, at = point) => (broken(at) ? [] : call(n, at)),
  };

  function show() {
    const guard = broken(point);
    part("warning").textContent = guard ? `The model is not defined here: ${guard} is negative.` : "";
    for (const view of views) view();
  }

  // The link has what the reader has changed.
  function keep(name, value) {
    const link = kept();
    link.set(prefix + name, value);
    try {
      history.replaceState(null, "", `#${link}`);
    } catch {} // a notebook's frame has no address
  }

  function follow() {
    const link = kept();
    for (const [name, slider] of sliders) slider.set(Number.parseFloat(link.get(prefix + name)));
    for (const [name, text] of link)
      if (name.startsWith(`${prefix}given.`)) situation.set(name.slice(`${prefix}given.`.length), text);
    show();
  }

  part("sliders").onsubmit = (event) => event.preventDefault();
  for (const about of data.sliders) sliders.set(about.name, slider(part("sliders"), about, model));
  const figures = [element(part("figures"), "div"), element(part("figures"), "div")];
  if (data.barsFirst) figures.reverse();
  views.push(
    ...charts(figures[0], data.curve, model),
    ...data.panels.map((x) => panel(figures[1], x, model)),
  );
  addEventListener("hashchange", follow);
  follow();
  new ResizeObserver(() => requestAnimationFrame(show)).observe(figures[0]);
}

// A number that is typed, or that comes in the link, may stretch the slider as far as the model allows.
function slider(parent, about, model) {
  const { name, limits, reaches } = about,
    row = element(parent, "div", { class: "slider" });
  element(row, "span").innerHTML = about.html;
  const range = element(row, "input", { type: "range", name, "aria-label": name });
  const field = element(row, "input", { type: "number", step: "any", "aria-label": `value of ${name}` });
  const self = { ...about, set, moveTo };

  function set(value) {
    const isInside = [1, -1].every(
      (side, end) =>
        limits[end] === null || side * (value - limits[end]) > 0 || (reaches[end] && value === limits[end]),
    );
    if (Number.isFinite(value) && isInside) model.point[name] = value;
    const now = (model.point[name] ??= about.start);
    [self.low, self.high] = [Math.min(self.low, now), Math.max(self.high, now)];
    const step = (self.step = roundUp((self.high - self.low) / 200));
    range.step = step;
    range.min = tidy(self.low + (reaches[0] ? 0 : step));
    range.max = tidy(self.high - (reaches[1] ? 0 : step));
    range.value = field.value = now;
  }

  function moveTo(value) {
    range.value = value; // which rounds it to a step
    range.oninput();
    range.onchange();
  }

  range.oninput = () => (set(range.valueAsNumber), model.show());
  range.onchange = () => model.keep(name, model.point[name]);
  field.onchange = () => (set(field.valueAsNumber), model.show(), range.onchange());
  return self;
}
