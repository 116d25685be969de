// Writes the server's messages beside their fields, and says when the server has gone.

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
    places.find((place) => place.textContent).scrollIntoView({ block: "center" });
  }
});

$(document).on("shiny:disconnected", () => {
  document.getElementById("gone").hidden = false;
  for (const control of document.querySelectorAll(".form, .downloads")) control.inert = true;
});
