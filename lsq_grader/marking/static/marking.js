// What is being marked, and what each action does. A pile is the students with one answer and one mark.
const RENEW_MS = 20_000;
// Nobody has read an answer this soon. Keys that were typed during a reload never reach us, so the first waits longer.
const GLANCE_MS = 120;
const FIRST_GLANCE_MS = 600;
let glance = FIRST_GLANCE_MS;
let students = {}; // their names, by handle
let student = ""; // the handle of the one whose every score is on offer, in place of the class's answers
let marker = "";
let questions = [];
let heldBack = 0; // submissions that need attention, and so cannot be marked
let question = null;
let current = null; // the pile on screen, with the versions of its marks as they were shown
let draft = { ticks: null, points: "", comment: "" };
let ahead = null; // a promise of the pile that is reserved to come next
let taken = {}; // by other markers
let last = null; // the last mark given in this question
let trouble = "";
let refusals = [];
const notes = new Set();
const undoable = [];
const apart = new Set();
const cards = new Map();

function markFrom({ id, award, comment, marker, time }) {
  const ticks = award?.rubric.length ? award.ticks : null;
  return { version: id, points: award?.points ?? null, ticks, comment, ...(award && { marker, time }) };
}

function markOf(row) {
  const unsent = backend.unsent.findLast((each) => each.handle === row.handle && each.question === question.key);
  return unsent ? markFrom(unsent) : row.mark;
}

function piles() {
  const key = (row) => {
    const { points, ticks, comment, outdated } = markOf(row);
    return apart.has(row.same) ? row.handle : JSON.stringify([row.same, points, ticks, comment, outdated]);
  };
  return [...Map.groupBy(question?.rows ?? [], key).values()].map((rows) => ({
    rows,
    same: rows[0].same,
    mark: markOf(rows[0]),
    versions: rows.map((row) => markOf(row).version),
  }));
}

const pileOf = (handle) => piles().find((pile) => pile.rows.some((row) => row.handle === handle));
const draftOf = ({ ticks, points, comment }) => ({ ticks, points: `${points ?? ""}`, comment });
const isChanged = () => current !== null && JSON.stringify(draft) !== JSON.stringify(draftOf(current.mark));
const pointsOf = (ticks) => rounded(ticks.reduce((sum, at) => sum + question.rubric[at].points, 0));
const sleep = (ms) => new Promise((resume) => setTimeout(resume, ms));
const isWaiting = (pile) => pile.mark.points === null && pile.rows[0].automatic == null;
const allTicks = () => question.rubric.map((_, at) => at);

function nextQuestion() {
  const at = questions.findIndex((each) => each.key === question?.key);
  return [...questions.slice(at + 1), ...questions.slice(0, at)].find((each) => each.marked < each.total);
}

// Half-ticked work is neither stored nor dropped without the marker's word.
function isFree() {
  if (isChanged()) hint("Press Enter to save this mark, or Esc to drop it.");
  return !isChanged() && document.body.dataset.state !== "loading";
}

// Moving about

async function untilItWorks(task) {
  for (;;) {
    try {
      const result = await task();
      trouble = "";
      return result;
    } catch (error) {
      trouble = `${error.message} Trying again.`;
      drawAlarms();
      await sleep(1000);
    }
  }
}

// `reread` looks for work that has been graded meanwhile, which takes a while in a large class.
async function reload(key, handle, reread = false) {
  setState("loading");
  const overview = await untilItWorks(() => backend.overview(student, reread));
  ({ questions, students, held_back: heldBack } = overview);
  overview.notes.forEach((note) => notes.add(note));
  const conflicts = overview.conflicts.map((each) => ({ ...each, status: "conflict" }));
  refusals = [...refusals.filter((each) => each.status !== "conflict"), ...conflicts];
  const chosen = questions.find((each) => each.key === key) ?? questions.find((each) => each.marked < each.total) ?? questions[0];
  if (chosen) return openQuestion(chosen.key, handle);
  question = null; // the grader has scored everything
  await show(null);
}

// With nobody, back to the whole class.
function goToStudent(whom, key = question?.key, handle = student, reread = false) {
  if (!isFree()) return;
  student = whom;
  return reload(key, handle, reread);
}

async function openQuestion(key, handle) {
  setState("loading");
  const opened = await untilItWorks(() => backend.open(key, student));
  if (key !== question?.key || JSON.stringify(opened.rubric) !== JSON.stringify(question.rubric)) last = null;
  question = { ...questions.find((each) => each.key === key), ...opened };
  current = ahead = null;
  drawQuestion();
  await show(pileOf(student || handle) ?? (await untilItWorks(reserve)));
}

function cardOf({ rows: [row] }) {
  const key = `${question.key} ${row.handle} ${row.digest}`;
  if (!cards.has(key)) {
    cards.set(key, backend.answer(question.key, row.handle));
    cards.get(key).catch(() => cards.delete(key));
    if (cards.size > 20) cards.delete(cards.keys().next().value);
  }
  return cards.get(key);
}

// Renew this window's claims, hear of the others' marks, and fetch the answer that comes next.
async function reserve() {
  const asked = question;
  const waiting = () => {
    const all = piles();
    const at = all.findIndex((pile) => pile.rows.includes(current?.rows[0]));
    return [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].filter(isWaiting);
  };
  const unsent = new Set(backend.unsent.map((given) => given.handle));
  const keep = [...(current?.rows ?? []), ...asked.rows.filter((row) => unsent.has(row.handle))].map((row) => row.same);
  const reply = await backend.take({ question: asked.key, marker, keep, wanted: waiting().map((pile) => pile.same) });
  if (asked !== question) return null;
  taken = reply.taken;
  // The answer on screen is finished under the rubric that the marker sees. The grader carries its ticks over.
  asked.isStale = JSON.stringify(reply.rubric) !== JSON.stringify(asked.rubric);
  if (!asked.isStale) for (const row of asked.rows) row.mark = reply.marks[row.handle] ?? row.mark;
  drawStatus();
  drawAbout();
  const next = waiting().find((pile) => pile.same === reply.given) ?? null;
  if (next) await cardOf(next);
  return next;
}

function lookAhead() {
  ahead = question && reserve().catch(() => null);
}

async function show(wanted) {
  setState("loading");
  const handle = wanted?.rows[0].handle;
  const card = wanted && (await untilItWorks(() => cardOf(wanted)));
  if (question?.isStale) {
    notes.add("Somebody has changed this question’s rubric. Your marks follow it.");
    glance = FIRST_GLANCE_MS;
    return openQuestion(question.key, handle);
  }
  if (!wanted) questions = await backend.progress(student).catch(() => questions);
  putOnScreen(wanted ? pileOf(handle) : null);
  if (current) drawAnswer(card);
  else drawDone();
  document.activeElement.blur();
  $("left").className = current ? "" : "done";
  await sleep(glance);
  glance = GLANCE_MS;
  setState(current ? "marking" : "done");
  lookAhead();
}

function putOnScreen(pile) {
  current = pile;
  draft = pile ? draftOf(pile.mark) : { ticks: null, points: "", comment: "" };
  typedNumber = null;
  drawDraft();
  drawComments();
  drawAbout();
  drawStatus();
}

// After a refusal or a settled conflict, the screen shows what is stored, unless the marker is changing it.
function showStored({ question: key, handle }) {
  if (key === question?.key && !isChanged() && current?.rows.some((row) => row.handle === handle)) putOnScreen(pileOf(handle));
}

async function moveOn() {
  setState("loading");
  if (student) return show(pileOf(student));
  const reserved = await ahead;
  const next = reserved && pileOf(reserved.rows[0].handle);
  await show(next?.mark.points === null ? next : await untilItWorks(reserve));
}

function step(by) {
  if (student) return isFree() && openQuestion(questions.at((questions.findIndex((each) => each.key === question.key) + by) % questions.length).key);
  const all = piles();
  const at = current ? all.findIndex((pile) => pile.rows.includes(current.rows[0])) + by : Math.min(by, 0);
  if (all.length && isFree()) show(all.at(at % all.length));
}

// Marking

function tick(ticks, adjustment = 0) {
  draft = { ...draft, ticks: question.rubric.length ? ticks : null, points: `${rounded(pointsOf(ticks) + adjustment)}` };
  drawDraft();
}

// A mark that waits for a second look has ticks and an adjustment, but no points yet.
function draftPoints() {
  const isProposed = draft.points === "" && draft.ticks && current.mark.outdated;
  return isProposed ? rounded(pointsOf(draft.ticks) + current.mark.adjustment) : readPoints(draft.points);
}

function toggle(at) {
  const points = draft.points.startsWith("-") ? Number(draft.points) : draftPoints();
  const adjustment = draft.ticks ? (points === null ? 0 : points - pointsOf(draft.ticks)) : draft.points === "" ? (current.mark.adjustment ?? 0) : 0;
  tick(allTicks().filter((each) => (each === at) !== !!draft.ticks?.includes(each)), adjustment || 0);
}

function giveFull() {
  tick(allTicks());
  draft.points = `${question.out_of}`;
  drawDraft();
}

// "2,5" is 2.5. With three decimals, a comma might be meant to separate thousands.
function readPoints(text) {
  return /^(\d+([.,]\d{0,2})?|0?[.,]\d{1,6}|\d+\.\d{3,6})$/.test(text.trim()) ? Number(text.replace(",", ".")) : null;
}

function awardOf(points, ticks) {
  return points === null ? null : { points, out_of: question.out_of, rubric: ticks ? question.rubric : [], ticks: ticks ?? [] };
}

function submit() {
  if (!current) return nextQuestion() && openQuestion(nextQuestion().key);
  if (!isChanged() && !isWaiting(current)) return moveOn();
  return keepDraft() && moveOn();
}

// False if what is on screen is no mark. An empty box leaves a score of the grader's as it is.
function keepDraft() {
  const points = draftPoints();
  if (points === null && draft.points.trim() === "") {
    if (current.rows[0].automatic == null) return hint("Give a mark first: 0 gives none. → skips this answer."), false;
  } else if (points === null || points < 0 || points > question.out_of) {
    typePoints();
    return hint(`Not saved: “${draft.points || points}” is not a mark from 0 to ${question.out_of}.`), false;
  }
  last = { ...draft, points: `${points ?? ""}` };
  give([current], () => [awardOf(points, draft.ticks), draft.comment.trim()]);
  return true;
}

// `judge` gives each pile's award and comment. Together they are one step to undo.
function give(chosen, judge) {
  const about = { id: crypto.randomUUID(), question: question.key, marker, time: new Date().toISOString() };
  const batch = [];
  const reverse = [];
  for (const pile of chosen) {
    const [award, comment] = judge(pile);
    const before = { award: pile.mark.outdated ?? awardOf(pile.mark.points, pile.mark.ticks), comment: pile.mark.comment };
    pile.rows.forEach(({ handle, digest }, at) => {
      batch.push({ ...about, handle, digest, version: pile.versions[at], award, comment });
      reverse.push({ ...about, ...before, handle, digest, version: about.id, restores: pile.versions[at] });
    });
  }
  undoable.push(Object.assign(reverse, { student }));
  backend.save(batch);
  drawStatus();
}

async function undo() {
  if (!isFree() || !undoable.length) return;
  const id = crypto.randomUUID();
  const reverse = undoable.pop();
  // An earlier step on the same answer now starts from this one.
  const restored = new Map(reverse.map((each) => [each.handle, each]));
  for (const earlier of undoable.flat()) {
    if (restored.get(earlier.handle)?.restores === earlier.version) earlier.version = id;
  }
  backend.save(reverse.map(({ restores, ...each }) => ({ ...each, id, time: new Date().toISOString() })));
  const [{ question: key, handle }] = reverse;
  const isElsewhere = student !== reverse.student;
  student = reverse.student;
  await (key === question?.key && pileOf(handle) && !isElsewhere ? show(pileOf(handle)) : reload(key, handle));
  hint(`Undone, for ${counted(reverse.length, "student")}.`);
}

function settled(given, { status, found }) {
  const row = given.question === question?.key && question.rows.find((each) => each.handle === given.handle);
  if (row && (status === "stored" || found)) row.mark = status === "stored" ? markFrom(given) : found;
  if (status !== "stored" && status !== "known") refusals.push({ given, status, found });
  if (status !== "stored") showStored(given);
  // The gradebook keeps a conflict until somebody settles it.
  if (["stored", "known", "conflict"].includes(status)) backend.forget(given);
}

function drop(group) {
  refusals = refusals.filter((each) => !group.includes(each));
  group.forEach((each) => backend.forget(each.given));
  drawStatus();
}

function dismiss(group) {
  drop(group);
  if (isFree()) reload(question?.key, current?.rows[0].handle, true);
}

async function decline(group) {
  await backend.decline(group.map((each) => each.given)).then(() => drop(group), (error) => hint(error.message));
}

function insist(group) {
  backend.save(group.map(({ given, found }) => ({ ...given, version: found.version, time: new Date().toISOString() })));
  group.forEach((each) => showStored(each.given));
  refusals = refusals.filter((each) => !group.includes(each));
  drawStatus();
}

function markApart() {
  if (!isFree()) return;
  apart.add(current.same);
  show(pileOf(current.rows[0].handle));
}

function fullMarksForEveryone() {
  if (!isFree()) return;
  const chosen = piles().filter((pile) => isWaiting(pile) && !pile.mark.outdated && !pile.rows[0].is_blank && !taken[pile.same]);
  const count = counted(chosen.flatMap((pile) => pile.rows).length, "unmarked answer");
  if (!chosen.length) return hint("No unmarked answer is free.");
  if (!confirm(`Give full marks to ${count}? Blank answers and those with other markers are left.`)) return;
  give(chosen, (pile) => [awardOf(question.out_of, question.rubric.length ? allTicks() : null), pile.mark.comment]);
  moveOn();
}

async function recall() {
  await untilItWorks(backend.recall);
  moveOn();
}

setInterval(() => {
  if (document.body.dataset.state === "marking") lookAhead();
  const isIdle = document.body.dataset.state === "done" && !document.querySelector("dialog[open]") && !missed;
  if (isIdle && Object.keys(taken).length) moveOn(); // another marker may have left
}, RENEW_MS);
