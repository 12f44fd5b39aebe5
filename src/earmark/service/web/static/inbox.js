const form = document.querySelector("#upload");
const picker = form.querySelector("[type=file]");

picker.addEventListener("change", () => form.requestSubmit());
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  form.classList.add("over");
});
document.addEventListener("dragleave", () => form.classList.remove("over"));
document.addEventListener("drop", async (event) => {
  event.preventDefault();
  form.classList.remove("over");
  const files = [...event.dataTransfer.files];
  if (files.length === 1) {
    picker.files = event.dataTransfer.files;
    return form.requestSubmit();
  }
  const problems = [];
  for (const file of files) {
    const body = new FormData(form);
    body.set("file", file);
    const answer = await fetch(form.action, { method: "POST", body }).catch(() => null);
    if (!answer?.ok) problems.push((await answer?.json().catch(() => null))?.detail ?? `${file.name}: not taken`);
  }
  if (problems.length) alert(problems.join("\n"));
  if (files.length) location.assign("/");
});
for (const filter of document.querySelectorAll(".filters select, .filters input")) {
  // Not for the keyboard, where each arrow key is a change.
  filter.addEventListener("change", () => filter.matches(":focus-visible:not(:hover)") || filter.form.requestSubmit());
}
