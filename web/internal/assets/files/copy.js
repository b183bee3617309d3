// Brings out the copy buttons. Without JavaScript their text can be selected by hand.

/**
 * @param {HTMLTextAreaElement} source
 * @returns {Promise<string>} what to tell the reader
 */
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.value);
    return "Copied.";
  } catch {
    // Browsers keep the clipboard from pages that are served over plain HTTP.
    source.closest("details")?.setAttribute("open", "");
    source.select();
    return document.execCommand("copy") ? "Copied." : "Selected: press Ctrl+C or ⌘C.";
  }
}

for (const button of /** @type {NodeListOf<HTMLButtonElement>} */ (document.querySelectorAll("button[data-copy]"))) {
  const source = document.getElementById(button.dataset.copy ?? "");
  const status = button.parentElement?.querySelector("[role=status]");
  if (source instanceof HTMLTextAreaElement && status) {
    button.hidden = false;
    button.addEventListener("click", async () => {
      status.textContent = await copy(source);
    });
  }
}
