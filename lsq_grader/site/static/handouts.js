// How a student's notebook relates to the handout. Both are notebooks as JSON.
//
// The student's copy carries a digest of each cell that they were handed. So a cell of theirs that
// is not listed is their own work, and a cell of today's handout that is not listed is a correction.
const HANDED_OUT = "lsq_handed_out";

const sourceOf = cell => [cell.source].flat().join("");
const nameOf = cell => cell.metadata.nbgrader?.grade_id ?? cell.id;
const counterpart = (cell, notebook) =>
  notebook.cells.find(each => nameOf(cell) && nameOf(each) === nameOf(cell)) ??
  notebook.cells.find(each => sourceOf(each) === sourceOf(cell));

// FNV-1a, since the browser's own digests cannot be had without waiting.
function digestOf(cell) {
  let digest = 0x811c9dc5;
  for (const letter of sourceOf(cell)) digest = Math.imul(digest ^ letter.codePointAt(0), 0x1000193);
  return digest >>> 0;
}

// For a copy that has no list yet. Only its locked cells can show that its handout was older.
function guessHandedOut(work, handout) {
  const given = cell => (cell.metadata.editable === false ? counterpart(cell, work) : cell);
  return handout.cells.map(given).filter(Boolean).map(digestOf);
}

const notHandedOut = (cells, work) =>
  cells.filter(cell => !work.metadata[HANDED_OUT].includes(digestOf(cell)));
const ownCells = work => notHandedOut(work.cells, work);
const correctedCells = (work, handout) => notHandedOut(handout.cells, work);
const isUpToDate = (work, handout) => `${work.metadata[HANDED_OUT]}` === `${handout.cells.map(digestOf)}`;

function isCopyOf(work, handout) {
  const shared = handout.cells.filter(cell => counterpart(cell, work));
  return shared.length > handout.cells.length / 2;
}

// The corrected handout, with every cell that the student wrote or changed in its place.
function withCorrections(work, handout) {
  const [own, corrected] = [ownCells(work), correctedCells(work, handout)];
  const cells = [...handout.cells];
  let next = 0; // the place after the student's previous cell
  for (const cell of work.cells) {
    const given = counterpart(cell, handout);
    const place = cells.indexOf(given); // none if it was added or withdrawn, or is a second copy
    const [isOwn, wasCorrected] = [own.includes(cell), corrected.includes(given)];
    if (place < 0) {
      if (isOwn) cells.splice(next++, 0, cell);
      continue;
    }
    next = place + 1;
    if (isOwn || !wasCorrected) cells[place] = cell; // with its outputs
    if (isOwn && wasCorrected && sourceOf(cell) !== sourceOf(given)) {
      cells.splice(place, 0, noteOnCorrection(given));
      next++;
    }
  }
  const metadata = { ...work.metadata, [HANDED_OUT]: handout.cells.map(digestOf) };
  return { ...handout, metadata, cells };
}

function noteOnCorrection(cell) {
  const source = [
    "**The next cell is yours, so it was left as it is.** In the corrected notebook it reads:",
    `~~~~${cell.cell_type === "code" ? "python" : ""}\n${sourceOf(cell)}\n~~~~`,
  ].join("\n\n");
  return { cell_type: "markdown", metadata: {}, source };
}
