// The keyboard, the buttons that stand for keys, and the start of a sitting.
function unfold(id, key) {
  $(id).hidden = !$(id).hidden;
  document.querySelector(`[data-key="${key}"]`).classList.toggle("primary", !$(id).hidden);
  $("evidence").hidden = !$("work").hidden;
  drawWork();
}

function scroll(pixels) {
  const parts = [$("work"), $("answer"), $("model"), $("question"), $("evidence")];
  parts.find((part) => part.scrollHeight > part.clientHeight + 1)?.scrollBy(0, pixels);
}

const SCROLLING = { ArrowDown: 60, ArrowUp: -60, PageDown: 300, PageUp: -300 };
const ANYWHERE = {
  Enter: submit,
  ArrowLeft: () => step(-1),
  ArrowRight: () => step(1),
  u: undo,
  g: () => backend.isPacket || askForStudent(),
  q: () => unfold("question", "q"),
  m: () => unfold("model", "m"),
  w: () => unfold("work", "w"),
  n: () => backend.isPacket || unfold("names", "n"),
  "?": () => $("keys-dialog").showModal(),
};
const ON_AN_ANSWER = {
  0: () => tick([]),
  f: giveFull,
  s: () => last && ((draft = { ...last }), drawDraft()),
  p: typePoints,
  c: () => $("comment").focus(),
  Escape: () => ((draft = draftOf(current.mark)), drawDraft()),
};

// Once a key has done nothing, those after it would mean something else than the marker thinks: a comment
// would run as shortcuts. So they are only shown, until the marker stops and presses Esc.
const PAUSE_MS = 400;
const TOO_EARLY = "You typed before the answer was on screen.";
let missed = null;
let readySince = 0;
let typedNumber = null; // the last digits, which may turn out to be points, and the draft before them

function miss(key, why, time = performance.now()) {
  const shown = { Enter: "↵", Escape: " Esc ", ArrowLeft: "←", ArrowRight: "→" }[key] ?? key;
  missed = { why: missed?.why ?? why, keys: (missed?.keys ?? "") + shown, time };
  drawAlarms();
}

function goOn() {
  missed = null;
  drawAlarms();
}

// True if the key did something.
function press(key) {
  if (document.body.dataset.state === "loading") return hint("Wait for the answer, and try again."), false;
  const action = ANYWHERE[key] ?? (current && ON_AN_ANSWER[key]);
  const isItem = current && /^[1-9]$/.test(key) && key <= question.rubric.length;
  if (isItem) toggle(key - 1);
  else action?.();
  return Boolean(isItem || action);
}

// Digits tick items, until they can only be a number: "2.5", "10", or a digit that no item has.
function isPoints(key) {
  const { digits, before } = typedNumber ?? { digits: "", before: draft };
  typedNumber = /^\d$/.test(key) ? { digits: digits + key, before } : null;
  const isNumber = /^[.,-]$/.test(key) || (typedNumber && (key > question.rubric.length || (key === "0" && digits)));
  if (!isNumber && (question.rubric.length || !typedNumber)) return false;
  draft = { ...before, points: digits + key };
  typedNumber = null;
  drawDraft();
  $("points").focus();
  $("points").setSelectionRange(draft.points.length, draft.points.length);
  return true;
}

addEventListener("keydown", (event) => {
  if (document.querySelector("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.matches("input, textarea");
  if (!isTyping && event.key in SCROLLING) return event.preventDefault(), scroll(SCROLLING[event.key]);
  if (event.key.length > 1 && !(event.key in ANYWHERE) && event.key !== "Escape") return;
  // On a French keyboard, the digits' keys give other characters unless Shift is held.
  const digit = event.shiftKey ? null : /^Digit(\d)$/.exec(event.code)?.[1];
  const key = digit ?? (event.key.length === 1 ? event.key.toLowerCase() : event.key);
  const isEarly = document.body.dataset.state === "loading" || event.timeStamp < readySince;
  if (missed || isEarly) {
    event.preventDefault();
    if (missed && key === "Escape" && event.timeStamp > missed.time + PAUSE_MS) goOn();
    else if (missed || !(event.repeat || key.startsWith("Arrow"))) miss(event.key, TOO_EARLY, event.timeStamp);
    return;
  }
  if (isTyping && key === "Escape") return event.target.blur();
  if (isTyping && (key !== "Enter" || event.shiftKey)) return;
  if ((key === "Enter" || key === " ") && event.target.matches("button, a, summary")) return;
  event.preventDefault();
  // A key that is held down must not mark answer after answer.
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (current && isPoints(key)) return;
  if (!press(key) && key !== "Escape") miss(event.key, current ? "That key is no shortcut. A comment begins with C." : "There is no answer on screen.");
});

addEventListener("click", ({ target, detail }) => {
  const pressed = target.closest("button");
  typedNumber = null;
  if (missed && target.closest("#right")) goOn();
  if (pressed?.dataset.key) press(pressed.dataset.key);
  if (detail) pressed?.blur(); // after a mouse click, Enter should still save and move on
  if (target.closest("#picture-dialog, #keys-dialog")) target.closest("dialog").close();
  else if (target.matches("main img")) {
    $("picture-dialog").firstElementChild.src = target.src;
    $("picture-dialog").showModal();
  }
});

addEventListener("beforeunload", (event) => {
  if (isChanged() || !backend.isSafeToLeave || refusals.some((each) => each.status !== "conflict")) event.preventDefault();
});

$("points").oninput = () => {
  draft.points = $("points").value;
  drawDraft();
};
$("everyone").onclick = fullMarksForEveryone;

// The mark on screen goes into the file too.
function saveToFile() {
  if (document.body.dataset.state === "marking" && isChanged()) {
    if (!keepDraft()) return;
    putOnScreen(pileOf(current.rows[0].handle));
  }
  backend.download();
}
if (backend.isPacket) $("download").onclick = saveToFile;

function askForStudent() {
  if (!isFree()) return;
  $("student").value = "";
  drawStudents();
  $("student-dialog").showModal();
}

function drawStudents() {
  const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();
  const typed = plain($("student").value).split(/[\s,]+/);
  const found = Object.entries(students).filter(([, name]) => typed.every((word) => plain(name).includes(word)));
  const offer = ([handle, name]) => button(name, () => ($("student-dialog").close(), goToStudent(handle)));
  $("students").replaceChildren(...(found.length ? found.map(offer) : ["No graded work has that name or id."]));
}

$("student").oninput = drawStudents;
$("student").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
  const [first, second] = $("students").children;
  second ? first.focus() : first?.click();
};

function askName() {
  $("name").value = marker || DATA.login || "";
  $("name-dialog").showModal();
  $("name").select();
}

function beginAs(name) {
  const isFirst = !marker;
  marker = $("marker").textContent = name;
  if (!isFirst) return;
  backend.send();
  reload(undefined, undefined, true);
}

$("marker").onclick = askName;
$("start").onclick = () => $("name-dialog").close();
$("name").onkeydown = (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  event.stopPropagation();
  $("name-dialog").close();
};
$("name-dialog").onclose = () => {
  const name = /\p{L}/u.test($("name").value) ? $("name").value.trim() : marker;
  if (!name) return askName();
  try {
    localStorage.setItem("lsq-marker", name);
  } catch {} // a browser may deny a file its storage
  beginAs(name);
};

setState("loading");
let knownName = null;
try {
  knownName = localStorage.getItem("lsq-marker");
} catch {}
knownName ? beginAs(knownName) : askName();
