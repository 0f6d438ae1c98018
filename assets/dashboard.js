// The two buttons that only the browser can serve: a chart's image, and the page's link.
if (!window.nextppListening) {
  window.nextppListening = true;
  document.addEventListener("click", async (event) => {
    const button = event.target.closest(".nextpp-action");
    if (button?.dataset.action === "image") {
      const frame = button.closest("[class*='st-key-chart-']");
      frame.querySelector(".modebar-btn[data-title^='Download']").click();
    } else if (button?.dataset.action === "link") {
      const label = button.querySelector("span");
      const words = (label.dataset.words ??= label.textContent);
      try {
        await navigator.clipboard.writeText(location.href);
        label.textContent = "Copied";
      } catch {
        label.textContent = "Copy it from the address bar";
      }
      setTimeout(() => (label.textContent = words), 2500);
    }
  });
}
