// The dialog that changes a rubric. Each row remembers which item it was.
const rubricRows = () => [...$("rubric-rows").children];
const rowPoints = (row) => readPoints(row.querySelector("input").value);

function drawRubricSum() {
  const sum = rounded(rubricRows().reduce((total, row) => total + rowPoints(row), 0));
  $("rubric-sum").textContent = `${sum} of ${question.out_of} points`;
}

function addRubricRow({ points, text }, origin) {
  const row = element(
    "div",
    { originalPosition: origin },
    element("input", { value: points, ariaLabel: "Item’s points", oninput: drawRubricSum }),
    element("textarea", { value: text, rows: 2, ariaLabel: "Item’s text" }),
    button("Remove", () => (row.remove(), drawRubricSum())),
  );
  $("rubric-rows").append(row);
  drawRubricSum();
}

let rubricSeen = [];

$("edit").onclick = () => {
  if (!isFree()) return;
  rubricSeen = question.rubric;
  $("rubric-rows").replaceChildren();
  $("rubric-problem").textContent = "";
  rubricSeen.forEach(addRubricRow);
  if (!rubricSeen.length) $("rubric-add").click();
  $("rubric-dialog").showModal();
};
$("rubric-add").onclick = () => addRubricRow({ points: "", text: "" }, null);
$("rubric-cancel").onclick = () => $("rubric-dialog").close();

$("rubric-save").onclick = async () => {
  const items = rubricRows().map((row) => ({ points: rowPoints(row), text: row.querySelector("textarea").value.trim() }));
  const origins = rubricRows().map((row) => row.originalPosition);
  try {
    if (items.some((item) => !item.points || !item.text)) throw new Error("Each item needs a text, and more than 0 points.");
    await backend.changeRubric({ question: question.key, seen: rubricSeen, items, origins });
  } catch (error) {
    $("rubric-problem").textContent = error.message;
    return;
  }
  $("rubric-dialog").close();
  openQuestion(question.key, current?.rows[0].handle);
};

// After an edit in the notebook, only a person can tell a reworded item from a new one.
$("unclear-open").onclick = () => {
  if (!isFree()) return;
  const ask = ([text, candidates], at) => {
    const choice = (value, label) => element("label", {}, element("input", { type: "radio", name: `item-${at}`, value }), label);
    const legend = element("legend", {}, text);
    return element("fieldset", {}, legend, ...candidates.map((old) => choice(old, `It rewords “${old}”`)), choice(text, "It is a new item"));
  };
  $("unclear-rows").replaceChildren(...Object.entries(question.unclear).map(ask));
  $("unclear-problem").textContent = "";
  $("unclear-dialog").showModal();
};
$("unclear-cancel").onclick = () => $("unclear-dialog").close();

$("unclear-save").onclick = async () => {
  const chosen = [...$("unclear-rows").children].map((row) => row.querySelector(":checked")?.value);
  try {
    if (chosen.includes(undefined)) throw new Error("Choose one answer for each item.");
    if (new Set(chosen).size < chosen.length) throw new Error("Two items cannot both reword the same one. Call them new.");
    await backend.confirm(question.key, Object.fromEntries(Object.keys(question.unclear).map((text, at) => [text, chosen[at]])));
  } catch (error) {
    $("unclear-problem").textContent = error.message;
    return;
  }
  $("unclear-dialog").close();
  reload(question.key);
};
