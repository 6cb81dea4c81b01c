// The accesses that touch persistent memory, with the hottest first.
/* global byId, html, number, placeLink, placeName, program, section, show, tile */
/* exported describeHeat, heatStyle, showHeat */

function heatStyle(heat) {
  return heat > 0 ? `--heat: ${Math.round(15 + 45 * heat)}%` : null;
}

function percent(share) {
  return `${Number((100 * share).toPrecision(3))}%`;
}

// An estimate has no use for decimals, unless it is small.
function executions(count) {
  return number(count < 10 ? Number(count.toPrecision(2)) : Math.round(count));
}

function describeHeat(access) {
  const runs = program.processes ? "in the recorded runs" : "expected in a run";
  return [
    html("p", {}, html("span.warm", {style: heatStyle(access.heat)}, access.class)),
    access.probability > 0 && html("p.faint", {},
      `Persistent in ${percent(access.probability)} of the ${executions(access.count)} executions ${runs}. `,
      `Source: ${access.source}.`),
  ];
}

function heatRow(access) {
  return html("tr", {},
    html("th", {}, placeLink(access.at, "", html("code", {}, access.expression)), " ",
      html("span.faint", {}, `${placeName(access.at)} in ${program.functions[access.in].name}`)),
    html("td", {}, access.write ? "store" : "load"),
    html("td", {title: access.source}, percent(access.probability)),
    html("td", {}, executions(access.count)),
    html("td.wide", {}, html("div.bar", {}, html("i.hot", {style: `width: ${percent(access.heat)}`}))));
}

function showHeat() {
  const {always, sometimes, never, hottest} = program.pmem;
  const headings = ["", "persistent", program.processes ? "ran" : "expected", ""];
  show(byId("view"), html("div.scroller", {tabindex: 0}, html("article", {},
    html("h1", {}, "Persistent memory"),
    html("p.faint", {}, "The source colours each access by its traffic. The bars are on a logarithmic scale."),
    html("div.tiles", {},
      tile("hot", always, "StrongPM", "always persistent"), tile("possible", sometimes, "WeakPM", "may be persistent"),
      tile("unproved", never, "NotPM", "never persistent")),
    section(hottest.length < always + sometimes ? `The ${hottest.length} hottest accesses` : "Accesses, hottest first",
      html("table", {}, html("tr", {}, html("th"), headings.map((text) => html("td.faint", {}, text))),
        hottest.map(heatRow))))));
}
