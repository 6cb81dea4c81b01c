// Which outputs of an entry depend on which inputs.
/* global byId, counted, html, load, notice, number, program, route, section, show, showGraph, stepList */
/* exported describeOutput, showDependencies */

function outputLink(entry, output) {
  return `#deps/${entry}/${output}`;
}

async function describeInput(input, subject) {
  return html("li", {},
    html("div.target", {}, html("code", {}, input.name), html("span.count", {}, input.control ? "control" : "data")),
    await stepList((input.steps || []).map((place) => ({place})), subject));
}

async function describeOutput(entry, index) {
  const {outputs = [], omitted} = (await load("deps"))[entry] || {};
  const output = outputs[index];
  const links = outputs.map((other, i) => html("li", {}, html("a.target", {href: outputLink(entry, i)},
    html("code", {}, other.name), html("span.count", {}, counted(other.inputs.length, "input")))));
  const inputs = output && await Promise.all(output.inputs.map((input) => describeInput(input, route.subject)));
  return {
    trail: [],
    nodes: [
      output && [html("p.kicker", {}, "Output"), html("h2", {}, html("code", {}, output.name)),
        section("Depends on", inputs.length ? html("ul.plain.inputs", {}, inputs) : html("p", {}, "No input."))],
      links.length + omitted > 0 && section("Outputs", html("ul.plain", {}, links),
        omitted > 0 && html("p.faint", {}, `and ${number(omitted)} more; whither deps lists them`)),
    ],
  };
}

async function showDependencies(isStale) {
  const all = await load("deps");
  const [at, chosen] = route.subject.slice(1).split("-").map(Number);
  const {outputs = [], graph, reason, omitted} = all[at] || {};
  if (isStale()) {
    return;
  }
  const entries = all.map(({entry}, i) => html(i === at ? "code" : "a",
    {href: i !== at && `#deps/${i}`}, program.functions[entry].name));
  if (!graph || !graph.nodes.length) {
    show(byId("view"), html("div.heading", {}, entries.length ? "Inputs and outputs of" : "No entry", entries),
      notice(reason || "There is nothing to draw",
        ".\nTo see a function here, give whither report ", html("code", {}, "--entry NAME"), "."));
    return;
  }
  const left = omitted + outputs.filter((output) => output.node < 0).length;
  const heading = ["Inputs and outputs of", entries, html("span.faint", {},
    "Dashed: only by way of decisions.", left > 0 && ` Not drawn: ${counted(left, "output")}.`)];
  showGraph(heading, graph, (node) => {
    const index = outputs.findIndex((output) => graph.nodes[output.node] === node);
    return index < 0 ? {kind: "input"} : {href: outputLink(at, index), kind: index === chosen ? "focus" : ""};
  });
}
