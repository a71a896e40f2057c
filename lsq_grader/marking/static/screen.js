// Draws the state that marking.js keeps. Only HTML that the grader has sanitised goes into innerHTML.
const $ = (id) => document.getElementById(id);
const rounded = (points) => Math.round(points * 100) / 100;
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
  const { html, glyphs, rubric, problem, can_edit, is_referral } = question;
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
  $("everyone").hidden = is_referral;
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
  $("names").textContent = current.rows.map((each) => each.name).join("; ");
  const { marker, time, points, extra_credit } = current.mark;
  const who = marker ? `${marker}, ${when(time)}` : points === null ? "" : "From Formgrader";
  $("given").textContent = extra_credit ? `${who} (+${extra_credit} extra credit)` : who;
}

const when = (time) => new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });

function drawDraft() {
  [...$("items").children].forEach((item, at) => item.setAttribute("aria-pressed", !!draft.ticks?.includes(at)));
  if ($("points").value !== draft.points) $("points").value = draft.points;
  $("points").placeholder = draft.ticks ? pointsOf(draft.ticks) : "";
  if ($("comment").value !== draft.comment) $("comment").value = draft.comment;
  hint("");
}

function drawAbout() {
  const parts = [];
  const all = piles();
  const at = current ? all.findIndex((pile) => pile.rows.includes(current.rows[0])) : -1;
  $("position").textContent = current ? `Answer ${at + 1} of ${all.length}` : "";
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
    if (rewordedPiles().length) parts.push(button("Only the wording changed: keep everybody’s ticks", keepTicks, "link"));
  }
  $("about").replaceChildren(...parts);
}

function drawStatus() {
  if (question) {
    const marked = question.rows.filter((row) => markOf(row).points !== null).length;
    Object.assign(questions.find((each) => each.key === question.key) ?? {}, { marked });
  }
  const tab = ({ key, title, marked, total, is_referral }) => {
    const made = button(`${title}${is_referral ? " (code)" : ""} ${marked}/${total}`, () => isFree() && openQuestion(key));
    made.style.setProperty("--done", `${(100 * marked) / total}%`);
    made.setAttribute("aria-current", key === question?.key);
    return made;
  };
  $("questions").replaceChildren(...questions.map(tab));
  $("status").textContent = refusals.length ? "NOT SAVED" : backend.status;
  $("undo").disabled = !undoable.length;
  drawAlarms();
}

function drawAlarms() {
  const alarm = (text, ...buttons) => element("div", {}, element("span", {}, text), ...buttons);
  const alarms = [];
  if (backend.failure) alarms.push(alarm(`NOT SAVED: ${counted(backend.unsent.length, "mark")}. ${backend.failure}`));
  else if (trouble || backend.warning) alarms.push(alarm(trouble || backend.warning));
  for (const group of Map.groupBy(refusals, (each) => `${each.given.id} ${each.status} ${each.found?.version}`).values()) {
    const [{ given, status, found }] = group;
    const mine = `NOT SAVED: your ${markText(markFrom(given))} for ${counted(group.length, "student")}.`;
    const look = button("Show the answer", () => isFree() && reload(given.question, given.handle));
    if (status === "conflict") {
      const theirs = `${found.marker ?? "Somebody in Formgrader"} gave ${markText(found)} meanwhile.`;
      alarms.push(alarm(`${mine} ${theirs}`, look, button("Keep theirs", () => dismiss(group)), button("Use mine", () => insist(group))));
    } else {
      const why = status === "answer_changed" ? "The answer has changed since you saw it." : "It does not fit the question’s points.";
      alarms.push(alarm(`${mine} ${why}`, look, button("Close", () => dismiss(group))));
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
  const waiting = piles().filter((pile) => pile.mark.points === null);
  const inPackets = waiting.filter((pile) => taken[pile.same]?.is_packet);
  const lines = [element("h2", {}, waiting.length ? "Nothing here is free for you" : `${question.title} is marked`)];
  const say = (...parts) => lines.push(element("p", {}, ...parts));
  if (waiting.length > inPackets.length) say(`With other markers: ${counted(waiting.length - inPackets.length, "answer")}.`);
  if (inPackets.length) say(`Out in packets: ${counted(inPackets.length, "answer")}.`, button("Mark them here instead", recall, "link"));
  if (question.unanswered) say(`Left blank, and scored 0: ${counted(question.unanswered, "answer")}.`);
  if (heldBack) say(`Left out until they get attention: ${counted(heldBack, "submission")}. See the class report.`);
  const following = nextQuestion();
  if (following) say(button(`↵ Go on to ${following.title}`, () => press("Enter"), "primary"));
  else if (backend.isPacket) say(button("Save marks", backend.download, "primary"), " and send that file back.");
  else if (!waiting.length) say("That was the last. Press Ctrl-C where lsq mark runs, and then export.");
  $("done").replaceChildren(...lines);
  $("given").textContent = "";
}

function setState(state) {
  document.body.dataset.state = state;
  $("done").hidden = state !== "done";
  for (const box of [$("points"), $("comment")]) box.readOnly = state !== "marking";
}
