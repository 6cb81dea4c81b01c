// Draws what Graphviz laid out. Its origin is at the lower left, so each y is negated.
/* global byId, counted, detailsOf, fill, groupBy, hasSource, html, notice, placeLink, program, route, show,
   sourceLink, svg */
/* exported showCalls, showFlow, showGraph, worstVerdict, zoomGraph */

const GRAPH = {letter: 7, line: 16, padding: 8, margin: 12, dense: 3};
const graphView = {};

function point(text) {
  const [x, y] = text.split(",").slice(-2).map(Number);
  return [x, -y];
}

// A spline is its arrow's tip, "e,x,y", and then the points of cubic curves.
function drawEdge(edge) {
  const words = edge.spline.split(/\s+/);
  const [start, ...rest] = words.filter((word) => !/^[es]/.test(word)).map(point);
  const base = rest[rest.length - 1];
  const tip = point(words.find((word) => word.startsWith("e")) || words[words.length - 1]);
  const [dx, dy] = [(tip[1] - base[1]) * 0.45, (base[0] - tip[0]) * 0.45];
  const [x, y] = point(edge.label_at || "0,0");
  return svg("g", {class: `edge${edge.dashed ? " dashed" : ""}`},
    svg("path", {d: `M${start} C${rest.join(" ")}`}),
    svg("polygon", {points: `${tip} ${base[0] + dx},${base[1] + dy} ${base[0] - dx},${base[1] - dy}`}),
    edge.label && svg("text", {x, y: y + 4}, edge.label));
}

function drawNode(node, {href, kind = ""}) {
  const [x, y] = point(node.centre);
  const [left, top] = [x - node.width / 2, y - node.height / 2];
  return svg(href ? "a" : "g", {href, class: `node ${kind}`},
    svg("rect", {x: left, y: top, width: node.width, height: node.height, rx: 5}),
    node.lines.map((text, i) => svg("text", {
      x: left + GRAPH.padding, y: top + (i + 1) * GRAPH.line, textLength: [...text].length * GRAPH.letter,
    }, text)));
}

// With a factor of zero, the graph fits the window.
function zoomGraph(factor) {
  const {picture, width, height} = graphView;
  if (!picture || !picture.isConnected) {
    return;
  }
  const frame = picture.parentNode;
  const fit = Math.min(1, (frame.clientWidth - 2) / width, (frame.clientHeight - 2) / height);
  graphView.scale = factor ? Math.min(4, Math.max(fit / 2, graphView.scale * factor)) : fit;
  picture.setAttribute("width", width * graphView.scale);
  picture.setAttribute("height", height * graphView.scale);
}

function drag(event) {
  if (event.buttons === 1) {
    event.currentTarget.scrollBy(-event.movementX, -event.movementY);
  }
}

// `describe` gives a node's {href, kind}. The node of the kind "focus", or else the first, is in view.
function showGraph(heading, graph, describe) {
  const [width, height] = graph.box.split(",").slice(2).map((size) => Number(size) + 2 * GRAPH.margin);
  const edges = graph.edges.map(drawEdge);
  const nodes = graph.nodes.map((node) => drawNode(node, describe(node)));
  const focus = nodes.findIndex((node) => node.classList.contains("focus"));
  const isDense = edges.length > GRAPH.dense * nodes.length;
  const resting = isDense ? focus : -1;
  const light = (id) => graph.edges.forEach(({from, to}, i) =>
    edges[i].classList.toggle("lit", from === id || to === id));
  nodes.forEach((node, id) => fill(node,
    {pointerenter: () => light(id), focus: () => light(id), pointerleave: () => light(resting)}, []));
  light(resting);
  const picture = svg("svg", {
    class: isDense && "dense", viewBox: `${-GRAPH.margin} ${GRAPH.margin - height} ${width} ${height}`,
  }, edges, nodes);
  const button = (label, title, factor) => html("button",
    {type: "button", title, click: () => zoomGraph(factor)}, label);
  Object.assign(graphView, {picture, width, height});
  show(byId("view"),
    html("div.heading", {}, heading,
      html("span.tools", {}, button("−", "Shrink", 0.8), button("+", "Enlarge", 1.25), button("Fit", "Fit", 0))),
    html("div.scroller.graph", {tabindex: 0, pointermove: drag}, picture));
  zoomGraph(0);
  zoomGraph(Math.max(1, 0.85 / graphView.scale));
  const first = nodes[Math.max(focus, 0)];
  if (first) {
    first.scrollIntoView({block: "center", inline: "center"});
  }
}

function showNoGraph(item, view) {
  const reason = item.reachable || view === "cfg"
    ? "A budget or a filter left this graph out." : "No run reaches this function.";
  show(byId("view"), html("div.heading", {}, html("code", {}, item.name), placeLink(item.at)),
    notice(reason, " To draw it: ", html("code", {}, `whither show ${view} --function ${item.name} --format dot`)));
}

function worstVerdict(findings) {
  return ["certain", "possible"].find((verdict) => findings.some((item) => item.verdict === verdict));
}

async function showFlow(isStale) {
  const item = program.functions[route.item] || program.functionsByName.get("main") || program.shownFunctions[0];
  if (!item) {
    show(byId("view"), notice("The program has no functions with source."));
    return;
  }
  const {flow} = await detailsOf(item);
  if (isStale()) {
    return;
  }
  if (!flow) {
    showNoGraph(item, "cfg");
    return;
  }
  const findings = program.active.filter((finding) => finding.function === item.name);
  showGraph(["Control flow of", html("code", {}, item.name), placeLink(item.at)], flow, (node) => {
    const lines = node.lines.map((text) => parseInt(text, 10));
    return {
      href: lines[0] && hasSource(item.at) && sourceLink([item.at[0], lines[0]]),
      kind: worstVerdict(findings.filter((finding) => lines.includes(finding.line))),
    };
  });
}

async function showCalls(isStale) {
  const item = program.functions[route.item];
  const graph = item ? (await detailsOf(item)).calls : program.calls;
  if (isStale()) {
    return;
  }
  if (!graph) {
    showNoGraph(item, "calls");
    return;
  }
  const heading = [
    item ? ["Calls to and from", html("code", {}, item.name), placeLink(item.at),
      html("a", {href: "#calls/0"}, "Whole program")] : "Calls from where execution starts",
    html("span.faint", {}, "Dashed: through a pointer or a library.",
      graph.omitted > 0 && ` Left out: ${counted(graph.omitted, item ? "call" : "function")}.`),
  ];
  const findings = groupBy(program.active, (finding) => finding.function);
  showGraph(heading, graph, ({lines: [name]}) => {
    const other = program.functionsByName.get(name);
    if (!other) {
      return {kind: "library"};
    }
    return other === item ? {href: sourceLink(item.at), kind: "focus"}
      : {href: `#calls/${other.id}`, kind: worstVerdict(findings.get(name) || [])};
  });
}
