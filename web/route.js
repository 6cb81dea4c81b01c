// Where the reader is. All of it is in the address, so Back works and any view can be linked to.
//
//   #source/FILE/LINE/SUBJECT   #flow/FUNCTION   #calls/FUNCTION   #deps/ENTRY/OUTPUT   #overview
//
// The subject is what the inspector shows: "f3" for a finding, "s2-17" for a spot of a file,
// "s2-17-5" for why it has an object as a target, and "d0-4" for an output of an entry. It stays
// while its steps are followed.
/* global functionAt, hasSource, html, placeName, placeOf, program */
/* exported findingLink, isChosen, placeLink, readRoute, route, sourceLink, spotLink, spotSubject */

const route = {view: "", file: 0, line: 1, subject: "", item: 0, trail: []};

function sourceLink([file, line], subject) {
  return `#source/${file}/${line || 1}${subject ? `/${subject}` : ""}`;
}

function spotSubject(mark) {
  return `s${mark.file}-${mark.index}`;
}

function spotLink(mark) {
  return sourceLink([mark.file, mark.line], spotSubject(mark));
}

function findingLink(finding) {
  return sourceLink(placeOf(finding), `f${finding.id}`);
}

function placeLink(place, subject, ...children) {
  const label = children.length ? children : placeName(place);
  return hasSource(place) ? html("a.place", {href: sourceLink(place, subject)}, label) : html("span.place", {}, label);
}

function readRoute() {
  const [view, first, line, subject = ""] = location.hash.slice(1).split("/");
  route.view = view;
  if (view === "source" && first) {
    Object.assign(route, {file: Number(first), line: Number(line) || 1, subject});
    route.item = (functionAt([route.file, route.line]) || {id: route.item}).id;
  } else if (view === "deps") {
    route.subject = `d${first || 0}-${line || "none"}`;
  } else if ((view === "flow" || view === "calls") && first) {
    route.item = program.functions[Number(first)] ? Number(first) : 0;
  }
}

function isChosen(mark) {
  return `${route.subject}-`.startsWith(`${spotSubject(mark)}-`);
}
