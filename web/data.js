// Loads the chunks that whither wrote, each on first use. src/page/ says what they hold.
/* global byId, html */
/* exported detailsOf, functionAt, groupBy, hasSource, load, loadFile, loadProgram, placeName, placeOf, program,
   receive */

const chunks = new Map();
const arrivals = new Map();
const program = {};

// Each script in the data folder calls this.
function receive(name, data) {
  arrivals.get(name)(data);
}

function fetchChunk(name) {
  if (byId(name)) {
    return Promise.resolve(JSON.parse(byId(name).textContent));
  }
  return new Promise((resolve, reject) => {
    const src = `whither-data/${name}.js`;
    const fail = () => reject(new Error(`${src} is missing or damaged. Keep the folder together.`));
    arrivals.set(name, resolve);
    document.head.append(html("script", {src, error: fail, load: fail}));
  });
}

function load(kind, id = 0) {
  const name = `${kind}-${id}`;
  if (!chunks.has(name)) {
    chunks.set(name, fetchChunk(name));
  }
  return chunks.get(name);
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    groups.set(key, groups.get(key) || []).get(key).push(item);
  }
  return groups;
}

function withIds(items) {
  return items.map((item, id) => item && Object.assign(item, {id})).filter(Boolean);
}

async function loadProgram() {
  Object.assign(program, await load("index"));
  const functions = withIds(program.functions);
  program.fileIds = new Map(withIds(program.files).map((file) => [file.path, file.id]));
  program.shownFiles = program.files.filter((file) => file && file.lines)
    .sort((a, b) => a.path.localeCompare(b.path, "en"));
  program.shownFunctions = functions.filter((item) => hasSource(item.at))
    .sort((a, b) => a.name.localeCompare(b.name, "en"));
  program.functionsByName = new Map(functions.map((item) => [item.name, item]));
  program.functionsByFile = groupBy(functions, (item) => item.at[0]);
  program.active = withIds(program.findings).filter((item) => !item.repeats && !item.suppressed)
    .sort((a, b) => (b.verdict === "certain") - (a.verdict === "certain"));
  program.findingsByFile = groupBy(program.findings, (item) => placeOf(item)[0]);
}

// From a position as the commands' JSON has it, to [file, line].
function placeOf(position) {
  return [program.fileIds.get(position.file) || 0, position.line];
}

function hasSource(place) {
  return Boolean(place && program.files[place[0]] && program.files[place[0]].lines);
}

function placeName([file, line]) {
  const name = file ? program.files[file].path.split("/").pop() : "";
  return line ? `${name}:${line}` : name;
}

function functionAt([file, line]) {
  return (program.functionsByFile.get(file) || [])
    .find((item) => item.at[1] <= line && line <= item.last_line);
}

// Its callers and graphs, or nothing if it has no details.
async function detailsOf(item) {
  return "part" in item ? (await load("part", item.part)).functions[item.id] : {};
}

async function loadFile(id) {
  const file = await load("file", id);
  if (!file.marksByLine) {
    file.marks = file.marks.map(([line, column, role, expression, part, spot, heat], index) => (
      {file: id, index, line, column, role, expression, part, spot, heat}));
    file.marksByLine = groupBy(file.marks, (mark) => mark.line);
    file.doubtsByLine = groupBy(file.doubts, ([line]) => line);
    file.findingsByLine = groupBy(program.findingsByFile.get(id) || [], (item) => item.line);
  }
  return file;
}
