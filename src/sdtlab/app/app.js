// Writes the server's messages beside their fields, leads from Run to its outcome, and says when the server has gone.

const revealed = {}; // the last press of Run whose fault each form has scrolled to

Shiny.addCustomMessageHandler("faults", ({ form, messages, refusedRun }) => {
  const places = [...document.getElementById(form).querySelectorAll(".fault")];
  for (const place of places) {
    const { text = "", kind = "" } = messages[place.id] ?? {};
    if (place.textContent !== text) place.textContent = text; // or a screen reader would repeat it
    place.className = `fault ${kind}`;
    if (text) place.closest("details")?.setAttribute("open", "");
  }
  if (refusedRun && refusedRun !== revealed[form]) {
    revealed[form] = refusedRun;
    const first = places.find((place) => place.textContent);
    $(first).closest(".field").find(":input:visible").get(0)?.focus({ preventScroll: true });
    first.scrollIntoView({ block: "center" });
  }
});

$(".btn-file input").removeAttr("style"); // Shiny hides it far above, so that its focus would scroll the form away

// New choices for a menu come with the choice that the server last heard of. One that was made since then stands.
$(document).on("shiny:updateinput", "select", ({ target: menu, message }) => {
  if (!menu.value || !message.options) return;
  if ($(message.options).is((_, option) => option.value === menu.value)) message.value = menu.value;
});

let askedFrom = null; // the control that had the focus when Run was pressed

$(document).on("click", ".run .btn-primary", () => (askedFrom = document.activeElement));

$(document).on("keydown", ".form [type=text], .form [type=number]", ({ key, target }) => {
  if (key === "Enter") $(target).trigger("change").closest(".form").find(".run .btn-primary").get(0)?.click();
});

// The answer takes the focus, unless the user has gone on to something else while it was computed.
$(document).on("shiny:value", "[id$=-answer]", ({ currentTarget: answer, value }) => {
  if (document.activeElement !== askedFrom || !value.html.includes("<article")) return;
  askedFrom = null;
  answer.focus({ preventScroll: true });
  setTimeout(() => answer.scrollIntoView());
});

$(document).on("shiny:disconnected", () => {
  document.getElementById("gone").hidden = false;
  for (const control of document.querySelectorAll(".form, .downloads")) control.inert = true;
});
