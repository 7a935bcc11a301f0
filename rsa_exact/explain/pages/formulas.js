// Browsers do not break MathML, so a formula is cut into several, between which a line may end.

// Before its outermost signs, and in a title also after each comma and bar.
function allowBreaks(parent, isTitle) {
  for (const whole of parent.querySelectorAll("math")) {
    for (let row; isTitle && (row = whole.querySelector(":scope > mrow"));) row.replaceWith(...row.children);
    let piece = whole;
    let before = "";
    for (const part of [...whole.children]) {
      const sign = part.matches("mo:not([stretchy])") ? part.textContent : "";
      const isOuter = part !== whole.firstChild && /^([=<>≤≥≠≈∝⇒⇔+−]|and|or)$/.test(sign);
      if (isTitle ? /^[,∣]$/.test(before) || (isOuter && sign !== "=") : isOuter)
        piece.after(document.createElement("wbr"), (piece = whole.cloneNode()));
      if (sign && part !== whole.firstChild) part.setAttribute("form", "infix");
      if (piece !== whole) piece.append(part);
      before = sign;
    }
  }
}

for (const prose of document.querySelectorAll(".prose")) allowBreaks(prose, false);
for (const header of document.querySelectorAll("header")) allowBreaks(header, true);
