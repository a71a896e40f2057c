// What is being marked, and what each action does. A pile is the students with one answer and one mark.
const RENEW_MS = 20_000;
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
  return [...Map.groupBy(question.rows, key).values()].map((rows) => ({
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
const allTicks = () => question.rubric.map((_, at) => at);

function nextQuestion() {
  const at = questions.findIndex((each) => each.key === question.key);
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
      await new Promise((resume) => setTimeout(resume, 1000));
    }
  }
}

async function reload(key, handle) {
  setState("loading");
  const overview = await untilItWorks(backend.overview);
  questions = overview.questions;
  heldBack = overview.held_back;
  overview.notes.forEach((note) => notes.add(note));
  const chosen = questions.find((each) => each.key === key) ?? questions.find((each) => each.marked < each.total);
  await openQuestion((chosen ?? questions[0]).key, handle);
}

async function openQuestion(key, handle) {
  setState("loading");
  const opened = await untilItWorks(() => backend.open(key));
  if (key !== question?.key) last = null;
  question = { ...questions.find((each) => each.key === key), ...opened };
  current = ahead = null;
  drawQuestion();
  await show(pileOf(handle) ?? (await untilItWorks(reserve)));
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
    return [...all.slice(at + 1), ...all.slice(0, Math.max(at, 0))].filter((pile) => pile.mark.points === null);
  };
  const unsent = new Set(backend.unsent.map((given) => given.handle));
  const keep = [...(current?.rows ?? []), ...asked.rows.filter((row) => unsent.has(row.handle))].map((row) => row.same);
  const reply = await backend.take({ question: asked.key, marker, keep, wanted: waiting().map((pile) => pile.same) });
  if (asked !== question) return null;
  taken = reply.taken;
  for (const row of asked.rows) row.mark = reply.marks[row.handle] ?? row.mark;
  if (JSON.stringify(reply.rubric) !== JSON.stringify(asked.rubric) && document.body.dataset.state === "marking") {
    notes.add("The rubric has just been changed. Look at it before you go on.");
    openQuestion(asked.key, current.rows[0].handle);
    return null;
  }
  drawStatus();
  drawAbout();
  const next = waiting().find((pile) => pile.same === reply.given) ?? null;
  if (next) await cardOf(next);
  return next;
}

function lookAhead() {
  ahead = reserve().catch(() => null);
}

async function show(pile) {
  setState("loading");
  const card = pile && (await untilItWorks(() => cardOf(pile)));
  current = pile;
  draft = pile ? draftOf(pile.mark) : { ticks: null, points: "", comment: "" };
  if (pile) drawAnswer(card);
  drawDraft();
  drawComments();
  drawAbout();
  document.activeElement.blur();
  if (!pile) questions = await backend.progress().catch(() => questions);
  drawStatus();
  if (!pile) drawDone();
  setState(pile ? "marking" : "done");
  lookAhead();
}

async function moveOn() {
  setState("loading");
  const reserved = await ahead;
  const next = reserved && pileOf(reserved.rows[0].handle);
  await show(next?.mark.points === null ? next : await untilItWorks(reserve));
}

function step(by) {
  const all = piles();
  const at = current ? all.findIndex((pile) => pile.rows.includes(current.rows[0])) + by : Math.min(by, 0);
  if (isFree()) show(all.at(at % all.length));
}

// Marking

function tick(ticks) {
  draft = { ...draft, ticks: question.rubric.length ? ticks : null, points: `${pointsOf(ticks)}` };
  drawDraft();
}

function toggle(at) {
  tick(allTicks().filter((each) => (each === at) !== !!draft.ticks?.includes(each)));
}

function giveFull() {
  tick(allTicks());
  draft.points = `${question.out_of}`;
  drawDraft();
}

// "2,5" is 2.5. With three decimals, a comma might be meant to separate thousands.
function readPoints(text) {
  return /^(\d+([.,]\d{0,2})?|[.,]\d\d?)$/.test(text.trim()) ? Number(text.replace(",", ".")) : null;
}

function awardOf(points, ticks) {
  return points === null ? null : { points, out_of: question.out_of, rubric: ticks ? question.rubric : [], ticks: ticks ?? [] };
}

function submit() {
  if (!current) return nextQuestion() && openQuestion(nextQuestion().key);
  if (!isChanged() && current.mark.points !== null) return moveOn();
  // The suggested ticks of an outdated mark stand once the marker confirms them.
  const points = draft.points === "" && draft.ticks && !isChanged() ? pointsOf(draft.ticks) : readPoints(draft.points);
  if (draft.points.trim() === "" && points === null) return hint("Give a mark first: 0 gives none. → skips this answer.");
  if (points === null || points > question.out_of) {
    typePoints();
    return hint(`Not saved: “${draft.points}” is not a mark from 0 to ${question.out_of}.`);
  }
  last = { ...draft, points: `${points}` };
  decide([current], () => [awardOf(points, draft.ticks), draft.comment.trim()]);
  return moveOn();
}

// `judge` gives each pile's award and comment. Together they are one step to undo.
function decide(chosen, judge) {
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
  undoable.push(reverse);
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
  await (key === question.key ? show(pileOf(handle)) : openQuestion(key, handle));
  hint(`Undone, for ${counted(reverse.length, "student")}.`);
}

function settled(given, { status, found }) {
  if (status === "stored" || status === "known") {
    backend.forget(given);
    const row = given.question === question?.key && question.rows.find((each) => each.handle === given.handle);
    if (row) row.mark = markFrom(given);
  } else {
    refusals.push({ given, status, found });
  }
}

function dismiss(group) {
  refusals = refusals.filter((each) => !group.includes(each));
  group.forEach((each) => backend.forget(each.given));
  drawStatus();
  if (!isChanged() && group[0].status !== "conflict") reload(question.key, current?.rows[0].handle);
}

function insist(group) {
  dismiss(group);
  backend.save(group.map(({ given, found }) => ({ ...given, version: found.version, time: new Date().toISOString() })));
  drawStatus();
}

function markApart() {
  if (!isFree()) return;
  apart.add(current.same);
  show(pileOf(current.rows[0].handle));
}

function fullMarksForEveryone() {
  if (!isFree()) return;
  const chosen = piles().filter((pile) => pile.mark.points === null && !pile.mark.outdated && !pile.rows[0].is_blank && !taken[pile.same]);
  const count = counted(chosen.flatMap((pile) => pile.rows).length, "unmarked answer");
  if (!chosen.length) return hint("No unmarked answer is free.");
  if (!confirm(`Give full marks to ${count}? Blank answers and those with other markers are left.`)) return;
  decide(chosen, (pile) => [awardOf(question.out_of, question.rubric.length ? allTicks() : null), pile.mark.comment]);
  moveOn();
}

function rewordedPiles() {
  const worth = (rubric) => rubric.map((item) => item.points).join();
  const isAlike = (old) => old?.rubric.length && worth(old.rubric) === worth(question.rubric);
  return piles().filter((pile) => isAlike(pile.mark.outdated));
}

function keepTicks() {
  if (!isFree()) return;
  decide(rewordedPiles(), ({ mark }) => [awardOf(mark.outdated.points, mark.outdated.ticks), mark.comment]);
  moveOn();
}

async function recall() {
  await untilItWorks(backend.recall);
  moveOn();
}

setInterval(() => {
  if (document.body.dataset.state === "marking") lookAhead();
  const isIdle = document.body.dataset.state === "done" && !document.querySelector("dialog[open]");
  if (isIdle && Object.keys(taken).length) moveOn(); // another marker may have left
}, RENEW_MS);
