// The source as source.go and file.go encode it. A file is unpacked when it is first needed.

const OUTCOMES = ["never", "lost", "kept", "throws"]; // the last counts the throw branches that are never taken

function addUp(steps) {
  let value = 0;
  return steps.map((step) => (value += step));
}

function bitSet(base64) {
  const bytes = atob(base64);
  return { has: (id) => ((bytes.charCodeAt(id >> 3) >> (id & 7)) & 1) === 1 };
}

class SourceFile {
  #data;
  #branches;
  #rows;

  constructor(data) {
    this.#data = data;
    this.index = data.index;
    this.path = data.path;
    this.cutAfter = data.cutAfter;
    this.survivors = data.survivors ?? [];
    this.missing = data.text === null;
    this.counts = Object.fromEntries(OUTCOMES.map((outcome, i) => [outcome, data.outcomes[i]]));
  }

  // branches are in the order of their marks: by line, with the throws last.
  get branches() {
    const { branches: column, functions, examples } = this.#data;
    if (this.#branches) return this.#branches;
    const lines = addUp(column.lines);
    this.#branches = addUp(column.ids).map((id, i) => ({
      id,
      line: lines[i],
      number: column.numbers[i],
      throws: column.throws[i] === 1,
      fullTests: column.fullTests[i],
      keptTests: column.keptTests[i],
      outcome: column.keptTests[i] ? "kept" : column.fullTests[i] ? "lost" : "never",
      function: functions[column.functions[i]],
      examples: examples[column.examples[i]],
    }));
    return this.#branches.sort((a, b) => a.line - b.line || a.throws - b.throws);
  }

  // rows hold the text, and every line that the coverage cites even if the text lacks it.
  get rows() {
    if (this.#rows) return this.#rows;
    const { text, lines } = this.#data;
    const byNumber = new Map();
    const row = (number) => {
      if (!byNumber.has(number)) byNumber.set(number, { number, branches: [], survivors: [] });
      return byNumber.get(number);
    };
    if (text) highlight(text).forEach((tokens, i) => (row(i + 1).tokens = tokens));
    const numbers = addUp(lines.numbers);
    addUp(lines.ids).forEach((id, i) => Object.assign(row(numbers[i]), { id, outcome: OUTCOMES[lines.outcomes[i]] }));
    for (const branch of this.branches) row(branch.line).branches.push(branch);
    for (const survivor of this.survivors) row(survivor.line).survivors.push(survivor);
    return (this.#rows = [...byNumber.values()].sort((a, b) => a.number - b.number));
  }

  reachedBy(trace) {
    return addUp(this.#data.lines.ids).some(trace.lines.has);
  }
}

function readSource() {
  const data = dataOf("source-data");
  const files = data.files.map((file) => new SourceFile(file));
  return {
    ...data,
    first: files[0],
    files: files.toSorted((a, b) => (a.path < b.path ? -1 : 1)),
    traces: data.traces.map(({ test, lines, branches }) => ({ test, lines: bitSet(lines), branches: bitSet(branches) })),
  };
}
