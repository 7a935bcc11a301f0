// A table of an agent, as bars.

const FEW_BARS = 14; // that stand together in one figure, or lie flat with their numbers

// The rows of a table, as a group of outcomes for each value of what stands after the bar.
function groupsOf({ given, variables, runs }) {
  const groups = new Map(),
    columns = [...given, ...variables];
  let place = 0;
  for (const [start, length] of runs) {
    for (let cell = start; cell < start + length; cell++) {
      let rest = cell;
      const labels = [];
      for (const column of [...columns].reverse()) {
        labels.unshift(column.labels[rest % column.labels.length]);
        rest = Math.floor(rest / column.labels.length);
      }
      const told = labels.slice(0, given.length),
        id = JSON.stringify(told);
      if (!groups.has(id)) groups.set(id, { told, rows: [] });
      groups.get(id).rows.push({ cell, place: place++, label: labels.slice(given.length).join(", ") });
    }
  }
  for (const group of groups.values()) group.rows.sort((a, b) => a.cell - b.cell);
  return groups;
}

// An agent as bars: all its rows if they are few, and otherwise those of the situation that is chosen.
function panel(parent, table, model) {
  if (!table.variables.length) table = { ...table, given: [], variables: table.given };
  const made = figure(parent, table),
    groups = groupsOf(table);
  const count = table.runs.reduce((sum, [, length]) => sum + length, 0),
    showsAll = count <= FEW_BARS;
  const priorRows = table.prior ? [...groupsOf(table.prior).values()][0].rows : [];
  const priorPlaces = new Map(priorRows.map(({ label, place }) => [label, place]));
  const choices = element(made, "div", { class: "choices" });
  const selects = (showsAll ? [] : table.given).map(({ name, labels }) => {
    const select = element(element(choices, "label", {}, name), "select", { name });
    for (const label of labels) element(select, "option", { value: label }, label);
    select.onchange = () => {
      model.situation.set(name, select.value);
      model.keep(`given.${name}`, select.value);
      model.show();
    };
    return select;
  });
  const body = element(made, "div", { class: "groups" });
  const isLong = [...groups.values()].some(({ rows }) => rows.length > FEW_BARS + 2);
  made.classList.toggle(
    "wide",
    !isLong && [...groups.values()][0].rows.some(({ label }) => label.length > 16),
  );
  const asNumbers =
    isLong && element(element(choices, "label", {}, "numbers"), "input", { type: "checkbox" });
  if (asNumbers) asNumbers.onchange = model.show;
  if (table.prior)
    legend(made, [
      ["posterior", "posterior"],
      ["prior", "prior"],
    ]);
  const middle = table.given.map(({ labels }) => labels[Math.floor((labels.length - 1) / 2)]);
  const usual = groups.has(JSON.stringify(middle)) ? middle : [...groups.values()][0].told;
  let drawn, movers;

  function draw(shown) {
    body.replaceChildren();
    if (!shown.length) element(body, "p", { class: "note" }, "The model rules this out.");
    return shown.map(({ told, rows }) => {
      const heading = told.map((label, i) => `${table.given[i].name} = ${label}`).join(", ");
      if (showsAll && heading) element(body, "p", { class: "told" }, heading);
      const options = {
        isChance: table.isChance,
        hasPrior: !!table.prior,
        isUpright: isLong && !asNumbers.checked,
      };
      const move = bars(
        body,
        rows.map(({ label }) => label),
        options,
      );
      return (values, priors) =>
        move(
          rows.map(({ place }) => values[place]),
          priors && rows.map(({ label }) => priors[priorPlaces.get(label)]),
        );
    });
  }

  return () => {
    const told = selects.map((select, i) => {
      const wanted = model.situation.get(select.name);
      return (select.value = table.given[i].labels.includes(wanted) ? wanted : usual[i]);
    });
    const id = JSON.stringify(told);
    if (drawn !== id + asNumbers.checked)
      movers = draw(showsAll ? [...groups.values()] : groups.has(id) ? [groups.get(id)] : []);
    drawn = id + asNumbers.checked;
    const values = model.values(table.function),
      priors = table.prior && model.values(table.prior.function);
    for (const move of movers) move(values, priors ?? undefined);
  };
}
