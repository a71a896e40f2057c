// A phone draws no scroll bar, so whatever is too wide is marked for the style sheet.
function markWhatScrolls(within = document) {
  const observer = new ResizeObserver(entries => {
    for (const { target } of entries) {
      const isCut = target.scrollWidth > target.clientWidth + 1;
      // The mark changes the height, which must not happen while sizes are being reported.
      requestAnimationFrame(() => target.classList.toggle("scrolls", isCut));
    }
  });
  const boxes = "article :is(.math-wrapper, .table-wrapper, p:has(.math), pre)";
  within.querySelectorAll(boxes).forEach(box => observer.observe(box));
}

function enlargeFiguresOnTap() {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.addEventListener("click", () => dialog.close());
  document.body.append(dialog);
  const close = Object.assign(document.createElement("button"), { textContent: "Close" });

  for (const image of document.querySelectorAll("article img:not(a img)")) {
    const button = document.createElement("button");
    Object.assign(button, { className: "enlarge", title: "Enlarge the figure" });
    image.replaceWith(button);
    button.append(image);
    button.addEventListener("click", () => {
      const large = Object.assign(new Image(), { src: image.src, alt: image.alt });
      large.style.minWidth = `${image.naturalWidth}px`;
      dialog.replaceChildren(close, large);
      dialog.showModal();
    });
  }
}

addEventListener("DOMContentLoaded", enlargeFiguresOnTap);
addEventListener("load", async () => {
  await MathJax.startup?.promise;
  markWhatScrolls();
});
