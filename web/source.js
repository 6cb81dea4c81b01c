// The source of one file, with its findings and the spots that can be clicked.
/* global byId, commentStates, findingLink, functionAt, hasSource, heatStyle, html, isAccess, isChosen, loadFile,
   locate, notice, program, prose, route, show, sourceLink, spotLink, tokenize, virtualList */
/* exported LINE_HEIGHT, LONGEST_LINE, neighbourSpot, showSource */

const LINE_HEIGHT = 20;
const LONGEST_LINE = 1000;
const sourceView = {};

function spansOf(file, line) {
  const text = file.lines[line - 1].slice(0, LONGEST_LINE);
  return (file.marksByLine.get(line) || []).map((mark) => ({mark, span: locate(text, mark)}))
    .filter(({span}) => span)
    .sort((a, b) => a.span[0] - b.span[0] || a.span[1] - b.span[1]);
}

// Cuts a line wherever a token or a spot begins or ends. A click means the smallest spot there.
function codePieces(file, line, findings) {
  const text = file.lines[line - 1].slice(0, LONGEST_LINE);
  const {tokens} = tokenize(text, file.states[line - 1]);
  const spans = spansOf(file, line);
  const cuts = new Set([0, text.length, ...spans.flatMap(({span}) => span)]);
  tokens.forEach((token) => cuts.add(token.start).add(token.end));
  findings.forEach(({column}) => column && column <= text.length && cuts.add(column - 1));
  const ends = [...cuts].sort((a, b) => a - b);
  return ends.slice(1).map((end, i) => {
    const start = ends[i];
    const piece = text.slice(start, end);
    const {kind = ""} = tokens.find((token) => token.start <= start && end <= token.end) || {};
    const fault = findings.find((item) => item.column - 1 === start);
    const around = spans.filter(({span}) => span[0] <= start && end <= span[1])
      .sort((a, b) => (a.span[1] - a.span[0]) - (b.span[1] - b.span[0])).map(({mark}) => mark);
    const classes = `${kind}.${fault ? `at-${fault.verdict}` : ""}`;
    if (around.length) {
      const chosen = around.some((mark) => isChosen(mark)) ? "chosen" : "";
      const heat = Math.max(...around.map((mark) => mark.heat || 0));
      return html(`a.spot.${classes}.${chosen}.${around.some(isAccess) ? "access" : ""}`,
        {href: spotLink(around[0]), style: heatStyle(heat), tabindex: -1, draggable: "false"}, piece);
    }
    const callee = kind === "name" && /^\s*\(/.test(text.slice(end)) && program.functionsByName.get(piece);
    return callee && hasSource(callee.at)
      ? html(`a.callee.${classes}`, {href: sourceLink(callee.at), tabindex: -1, draggable: "false"}, piece)
      : html(`span.${classes}`, {}, piece);
  });
}

function sourceRow(id, file, line) {
  const findings = (file.findingsByLine.get(line) || []).filter((item) => !item.suppressed)
    .sort((a, b) => a.repeats - b.repeats || a.verdict.localeCompare(b.verdict));
  const [first] = findings;
  const doubts = file.doubtsByLine.get(line) || [];
  const doubt = doubts.length && (doubts.every(([, kind]) => kind === "dead-code") ? "dead" : "unproved");
  const step = route.trail.findIndex((place) => place[0] === id && place[1] === line);
  const classes = [first ? first.verdict : doubt || "", line === route.line ? "current" : ""];
  return html(`div.line.${classes.join(".")}`, {"data-line": line},
    html("a.gutter", {href: sourceLink([id, line]), tabindex: -1},
      step >= 0 && html("b.step", {}, step + 1), line),
    html("span.code", {}, codePieces(file, line, findings), file.lines[line - 1].length > LONGEST_LINE && "…"),
    first && html("a.lens", {href: findingLink(first), tabindex: -1}, prose(first.message),
      findings.length > 1 && ` (+${findings.length - 1})`));
}

function sourceHeading(id) {
  const inside = functionAt([id, route.line]);
  return [html("span.path", {}, program.files[id].path),
    inside && [html("span.faint", {}, "›"), html("code", {}, inside.name)]];
}

async function showSource(isStale) {
  const id = route.file;
  if (!hasSource([id])) {
    show(byId("view"), notice("This report has no source text here. Input in LLVM form needs debug ",
      "information, and its sources where they were compiled."));
    return;
  }
  const file = await loadFile(id);
  if (isStale()) {
    return;
  }
  if (sourceView.id !== id || !sourceView.list.node.isConnected) {
    file.states = file.states || commentStates(file.lines);
    sourceView.id = id;
    sourceView.heading = html("div.heading");
    sourceView.list = virtualList("source", file.lines.length, LINE_HEIGHT, (i) => sourceRow(id, file, i + 1));
    show(byId("view"), sourceView.heading, sourceView.list.node);
  }
  show(sourceView.heading, sourceHeading(id));
  sourceView.list.reveal(route.line - 1);
  const chosen = sourceView.list.node.querySelector(".chosen");
  if (chosen) {
    chosen.scrollIntoView({block: "nearest", inline: "nearest"});
  }
}

// The link to the spot after the chosen one, or with a step of -1 before it.
async function neighbourSpot(step) {
  const file = await loadFile(route.file);
  for (let line = route.line; line >= 1 && line <= file.lines.length; line += step) {
    const marks = spansOf(file, line).map(({mark}) => mark);
    const at = marks.findIndex((mark) => isChosen(mark));
    const first = step > 0 ? 0 : marks.length - 1;
    const next = marks[at < 0 ? first : at + step];
    if (next) {
      return spotLink(next);
    }
  }
  return null;
}
