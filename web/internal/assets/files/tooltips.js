// Turns the <title> of each chart mark into a tooltip that shows at once, on touch too,
// and lets the arrow keys walk a chart, which then takes one stop of the Tab key.

const tooltip = document.createElement("div");
tooltip.className = "tooltip";
tooltip.hidden = true;
tooltip.setAttribute("aria-hidden", "true"); // Each mark carries the same text as its label.
document.body.append(tooltip);

/** @type {Record<string, number | undefined>} */
const steps = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

/** @param {SVGElement} mark */
function show(mark) {
  const gap = 8;
  tooltip.textContent = mark.getAttribute("aria-label");
  tooltip.hidden = false;
  const target = (mark.querySelector(".target") ?? mark).getBoundingClientRect();
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const centered = target.left + (target.width - width) / 2;
  const left = Math.max(gap, Math.min(centered, document.documentElement.clientWidth - width - gap));
  const top = target.top > height + 2 * gap ? target.top - height - gap : target.bottom + gap;
  tooltip.style.translate = `${left + window.scrollX}px ${top + window.scrollY}px`;
}

function hide() {
  tooltip.hidden = true;
}

/** @param {Element} chart */
function enhance(chart) {
  const marks = [.../** @type {NodeListOf<SVGElement>} */ (chart.querySelectorAll("[data-mark]"))];
  for (const [index, mark] of marks.entries()) {
    const title = mark.querySelector("title");
    mark.setAttribute("aria-label", title?.textContent ?? "");
    title?.remove();
    mark.tabIndex = index === 0 ? 0 : -1;
    mark.addEventListener("pointerenter", () => show(mark));
    mark.addEventListener("pointerleave", hide);
    mark.addEventListener("focus", () => show(mark));
    mark.addEventListener("blur", hide);
    mark.addEventListener("keydown", (event) => {
      const step = steps[event.key];
      const next = step && !event.altKey && marks.at((index + step) % marks.length);
      if (next) {
        event.preventDefault();
        mark.tabIndex = -1;
        next.tabIndex = 0;
        next.focus();
      }
    });
  }
}

document.querySelectorAll("[data-chart]").forEach(enhance);
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    hide();
  }
});
