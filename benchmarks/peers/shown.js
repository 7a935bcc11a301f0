// node shown.js WEBPPL PROGRAM
// Runs a program in WebPPL, and prints each distribution that it shows as [value, probability] pairs.
// It fails at once if the program needs a random number, as every method but enumeration does.
const fs = require('fs');
const path = require('path');

const [home, program] = process.argv.slice(2);
const from = (name) => require(path.resolve(home, 'src', name));

let started = false;
const random = Math.random;
Math.random = () => (started ? process.exit(1) : random());

const webppl = from('main');
const dists = from('dists');
from('params/config').setId('benchmark');

const shown = [];
const keep = (...values) => {
  for (const d of values) {
    if (dists.isDist(d) && d.support && !d.isContinuous) {
      shown.push(d.support().map((value) => [value, Math.exp(d.score(value))]));
    }
  }
};
global.print = global.display = (store, next, address, ...values) => next(store, keep(...values));
global.viz = new Proxy(global.print, {get: () => keep});
console.log = console.error = console.warn = () => {};

// Infer without a method would turn to sampling after five seconds.
const Enumerate = global.Enumerate;
global.Enumerate = (store, next, address, model, options) =>
  Enumerate(store, next, address, model, {...options, maxRuntimeInMS: Infinity});

const compiled = webppl.compile(fs.readFileSync(program, 'utf8'), {debug: true});
started = true;
webppl.prepare(compiled, (store, value) => {
  keep(value);
  process.stdout.write(from('util').serialize(shown));
}).run();
