// Text from a report only ever reaches the page as a text node.
const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat().filter(Boolean));
  return node;
}

const WRAPPED = "†"; // marks what belongs to a wrapped array
const quiet = (text) => element("span", { className: "quiet" }, text);
const outward = (href, label) => href && element("a", { href, target: "_blank", rel: "noopener noreferrer" }, label);
const badge = (verdict) =>
  element("span", { className: `mark ${verdict}` }, `${VERDICTS[verdict].mark} ${VERDICTS[verdict].word}`);

const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

// Such as "Raises TypeError" and " when axis= is None, in int8".
function gapWords(gap) {
  const circumstances = [gap.condition, gap.dtypeWords && `in ${gap.dtypeWords}`].filter(Boolean).join(", ");
  return [capitalised(gap.symptom), circumstances && ` ${circumstances}`];
}

// A list of checkboxes in a <details>. It is only rebuilt if its choices change, so that it keeps the focus.
function drawPicker(id, choices, chosen, summary, presets) {
  const picker = byId(id);
  const key = JSON.stringify(choices);
  if (picker.dataset.key !== key) {
    picker.dataset.key = key;
    const buttons = presets.map(([label, values]) =>
      element("button", { type: "button", value: JSON.stringify(values) }, label),
    );
    const boxes = choices.map(([value, label]) =>
      element("label", {}, element("input", { type: "checkbox", value }), label),
    );
    picker.lastChild.replaceChildren(element("div", { className: "presets" }, buttons), ...boxes);
  }
  for (const box of picker.querySelectorAll("input")) box.checked = chosen.includes(box.value);
  picker.querySelector("b").textContent = summary;
  picker.classList.toggle("chosen", chosen.length > 0);
}
