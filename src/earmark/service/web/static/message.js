const view = document.querySelector(".words");
const buttons = [...document.querySelectorAll(".words button")];
const controls = document.querySelector("#correcting");

document.querySelector("#correct")?.addEventListener("click", ({ target }) => {
  target.hidden = true;
  controls.hidden = false;
  view.dataset.plays = "nothing";
  document.querySelector("#hint").textContent = "Tap a word to put it in the summary, or to take it out.";
  for (const button of buttons) {
    button.ariaPressed = button.classList.contains("kept");
    button.addEventListener("click", () => (button.ariaPressed = button.classList.toggle("kept")));
  }
  buttons[0].focus();
});
controls?.querySelector("form").addEventListener("submit", ({ target }) => {
  target.elements.kept.value = buttons.flatMap((button, n) => (button.classList.contains("kept") ? [n] : [])).join();
});
