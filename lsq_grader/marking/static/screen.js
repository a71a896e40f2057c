// Draws the state that marking.js keeps. Only HTML that the grader has sanitised goes into innerHTML.
const $ = (id) => document.getElementById(id);
const rounded = (points) => Math.round(points * 1e6) / 1e6;
const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const button = (text, onclick, className = "") => element("button", { onclick, className }, text);
const hint = (text) => ($("hint").textContent = text);

function typePoints() {
  $("points").focus();
  $("points").select();
}

function addGlyphs(glyphs) {
  for (const [id, outline] of Object.entries(glyphs)) {
    if ($(id)) continue;
    const path = document.createElementNS($("glyphs").namespaceURI, "path");
    path.id = id;
    path.setAttribute("d", outline);
    $("glyphs").append(path);
  }
}

function drawQuestion() {
  const { html, glyphs, rubric, problem, can_edit, is_code } = question;
  addGlyphs(glyphs);
  $("question").innerHTML = html.question;
  $("model").innerHTML = html.model || "<p>There is no model answer for this.</p>";
  $("advice").innerHTML = html.advice;
  if (problem) $("advice").append(element("p", { className: "quiet" }, `This scheme is not a rubric, so type the points. ${problem}`));
  const item = ({ points }, at) => {
    const text = element("span", { innerHTML: html[`item${at}`] });
    return element("button", { onclick: () => press(`${at + 1}`) }, element("kbd", {}, at + 1), text, element("strong", {}, points));
  };
  $("items").replaceChildren(...rubric.map(item));
  $("out-of").textContent = question.out_of;
  $("edit").hidden = !can_edit;
  $("edit").textContent = rubric.length ? "Edit rubric" : "Write a rubric";
  $("everyone").hidden = is_code || !!student;
  $("unclear").hidden = !Object.keys(question.unclear ?? {}).length;
}

let allWork = "";

// It is long and seldom wanted, so it is laid out only when it is unfolded.
function drawWork() {
  $("work").innerHTML = $("work").hidden ? "" : allWork;
  for (const link of $("left").querySelectorAll("a")) link.target = "_blank";
}

function drawAnswer(card) {
  addGlyphs(card.glyphs);
  for (const part of ["answer", "evidence"]) {
    $(part).innerHTML = card.html[part].trim();
    $(part).scrollTop = 0;
  }
  const pictures = [...$("evidence").querySelectorAll("img")];
  const tables = [...$("evidence").querySelectorAll("pre")];
  const row = pictures.length ? [element("div", { className: "pictures" }, ...pictures)] : [];
  $("evidence").replaceChildren(...tables, ...row);
  allWork = card.html.work;
  drawWork();
}

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

function drawDraft() {
  [...$("items").children].forEach((item, at) => item.setAttribute("aria-pressed", !!draft.ticks?.includes(at)));
  if ($("points").value !== draft.points) $("points").value = draft.points;
  $("points").placeholder = (current && (draftPoints() ?? current.rows[0].automatic)) ?? "";
  const adjustment = draft.ticks && draftPoints() !== null ? rounded(draftPoints() - pointsOf(draft.ticks)) : 0;
  $("adjustment").textContent = adjustment ? `The points include an adjustment of ${adjustment > 0 ? "+" : ""}${adjustment}.` : "";
  if ($("comment").value !== draft.comment) $("comment").value = draft.comment;
  hint("");
}

function drawAbout() {
  const parts = [];
  const all = piles();
  const at = current ? all.findIndex((pile) => pile.rows.includes(current.rows[0])) : -1;
  $("position").textContent = current && !student ? `Answer ${at + 1} of ${all.length}` : "";
  $("names").textContent = current?.rows.map((row) => students[row.handle]).join("; ") ?? "";
  const { marker, time, points = null, extra_credit } = current?.mark ?? {};
  const who = marker ? `${marker}, ${when(time)}` : points === null ? "" : "From Formgrader";
  $("given").textContent = extra_credit ? `${who} (+${extra_credit} extra credit)` : who;
  if (student) parts.push(element("strong", {}, students[student]), button("Back to the class", () => goToStudent(""), "link"));
  if (current?.rows[0].automatic != null) parts.push(` Type other points to change the grader’s ${current.rows[0].automatic}. An empty box keeps them.`);
  if (current?.rows.length > 1) {
    const differ = new Set(current.rows.map((row) => row.outputs)).size > 1;
    parts.push(`${current.rows.length} students wrote this, and are marked together.`);
    if (differ) parts.push(element("strong", {}, " Their figures or tables differ."));
    parts.push(button("Mark one by one", markApart, "link"));
  }
  const other = current && taken[current.same];
  if (other && current.mark.points === null) {
    parts.push(element("strong", {}, other.is_packet ? ` This answer is out in ${other.name}.` : ` ${other.name} is marking this answer.`));
  }
  const old = current?.mark.outdated;
  if (old) {
    parts.push(element("strong", {}, ` It had ${old.points} of ${old.out_of}, which no longer fits the question. Look at it again.`));
  }
  $("about").replaceChildren(...parts);
}

function drawStatus() {
  if (question) {
    const marked = piles().flatMap((pile) => (isWaiting(pile) ? [] : pile.rows)).length;
    const { mark, rows } = pileOf(student) ?? {};
    const given = mark && (mark.points ?? rows[0].automatic);
    const points = given == null ? null : rounded(given + (mark.extra_credit ?? 0));
    Object.assign(questions.find((each) => each.key === question.key) ?? {}, { marked, points });
  }
  const tab = ({ key, title, marked, total, is_code, points, out_of }) => {
    const text = student ? `${title}: ${points ?? "–"} of ${out_of}` : `${title}${is_code ? " (code)" : ""} ${marked}/${total}`;
    const made = button(text, () => isFree() && openQuestion(key));
    made.style.setProperty("--done", `${(100 * marked) / total}%`);
    made.setAttribute("aria-current", key === question?.key);
    return made;
  };
  $("questions").replaceChildren(...questions.map(tab));
  $("status").textContent = refusals.some((each) => each.given.marker === marker) ? "NOT SAVED" : backend.status;
  $("undo").disabled = !undoable.length;
  drawAlarms();
}

function drawAlarms() {
  const alarm = (text, ...buttons) => element("div", {}, element("span", {}, text), ...buttons);
  const alarms = [];
  if (missed) alarms.push(alarm(`${missed.why} These keys did nothing: ${missed.keys}`, button("Esc: go on", goOn)));
  if (backend.failure) alarms.push(alarm(`NOT SAVED: ${counted(backend.unsent.length, "mark")}. ${backend.failure}`));
  else if (trouble || backend.warning) alarms.push(alarm(trouble || backend.warning));
  for (const group of Map.groupBy(refusals, (each) => `${each.given.id} ${each.status} ${each.found?.version}`).values()) {
    const [{ given, status, found }] = group;
    const isMine = given.marker === marker;
    const what = `${markText(markFrom(given))} for ${counted(group.length, "student")} in ${given.question.split("/").at(-1)}.`;
    const refused = isMine ? `NOT SAVED: your ${what}` : `Conflict: ${given.marker} gave ${what}`;
    const look = button("Show the answer", () => goToStudent(student && given.handle, given.question, given.handle, status !== "conflict"));
    if (status === "conflict") {
      const theirs = `${found.marker ?? "Somebody in Formgrader"} gave ${markText({ ...found, ...found.outdated })}, which is stored.`;
      const use = button(isMine ? "Use mine" : `Use ${given.marker}’s`, () => insist(group));
      alarms.push(alarm(`${refused} ${theirs}`, look, button("Keep the stored one", () => decline(group)), use));
    } else {
      const why = status === "answer_changed" ? "The answer has changed since you saw it." : "It does not fit the question’s points.";
      alarms.push(alarm(`${refused} ${why}`, look, button("Close", () => dismiss(group))));
    }
  }
  for (const note of notes) {
    alarms.push(Object.assign(alarm(note, button("Close", () => (notes.delete(note), drawAlarms()))), { className: "note" }));
  }
  $("alarms").replaceChildren(...alarms);
}

function markText({ points, ticks, comment }) {
  const items = ticks?.length ? ` (items ${ticks.map((tick) => tick + 1).join(", ")})` : "";
  return `${points === null ? "no mark" : counted(points, "point")}${items}${comment ? ` with “${comment}”` : ""}`;
}

function drawDone() {
  const waiting = piles().filter(isWaiting);
  const inPackets = waiting.filter((pile) => taken[pile.same]?.is_packet);
  const lines = [element("h2", {}, waiting.length ? "Nothing here is free for you" : question ? `${question.title} is marked` : "Nothing needs a marker")];
  const say = (...parts) => lines.push(element("p", {}, ...parts));
  if (waiting.length > inPackets.length) say(`With other markers: ${counted(waiting.length - inPackets.length, "answer")}.`);
  if (inPackets.length) say(`Out in packets: ${counted(inPackets.length, "answer")}.`, button("Mark them here instead", recall, "link"));
  if (question?.unanswered) say(`Left blank, and scored 0: ${counted(question.unanswered, "answer")}.`);
  if (heldBack) say(`Left out until they get attention: ${counted(heldBack, "submission")}. See the class report.`);
  const following = nextQuestion();
  if (following) say(button(`↵ Go on to ${following.title}`, () => press("Enter"), "primary"));
  else if (backend.isPacket) say(button("Save marks", saveToFile, "primary"), " and send that file back.");
  else if (!question) say("To change a score, press G and choose the student.");
  else if (!waiting.length) say("That was the last. Settle any conflicts above, press Ctrl-C where lsq mark runs, and then export.");
  $("done").replaceChildren(...lines);
}

function setState(state) {
  document.body.dataset.state = state;
  $("left").classList.toggle("stale", state === "loading");
  readySince = performance.now();
  for (const box of [$("points"), $("comment")]) box.readOnly = state !== "marking";
}
