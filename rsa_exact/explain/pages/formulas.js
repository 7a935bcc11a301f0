// Browsers do not break MathML, so each formula is cut before its outermost signs, where a line may then end.
for (const whole of document.querySelectorAll("math")) {
  let piece = whole;
  for (const part of [...whole.children].slice(1)) {
    if (part.matches("mo:not([stretchy])") && /^([=<>≤≥≠≈∝⇒⇔+−]|and|or)$/.test(part.textContent)) {
      piece.after(document.createElement("wbr"), (piece = whole.cloneNode()));
      part.setAttribute("form", "infix");
    }
    if (piece !== whole) piece.append(part);
  }
}
