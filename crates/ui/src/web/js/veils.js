// Pseudo-elements that hide what is under them. Their boxes cannot be measured, so only the plain cases are known.

const DISTORTIONS = ["transform", "translate", "scale", "rotate", "clip-path", "mask-image", "filter"];

/**
 * Whether a positioned pseudo-element is an opaque rectangle that fills all of its containing block.
 * @param {CSSStyleDeclaration} style
 * @param {number} opacity That of its element.
 */
function isSolidFill(style, opacity) {
  return (
    (backgroundOf(style)?.[3] ?? 0) * Number(style.opacity) * opacity > 0.97 &&
    [style.top, style.right, style.bottom, style.left].every((inset) => parseFloat(inset) <= 1) &&
    DISTORTIONS.every((property) => style.getPropertyValue(property) === "none") &&
    style.margin === "0px" &&
    style.visibility === "visible" &&
    style.mixBlendMode === "normal" &&
    style.backgroundClip === "border-box" &&
    !(parseInt(style.zIndex) < 0)
  );
}

/**
 * The patch of a pseudo-element that covers its whole element or the whole window, or else null.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style The pseudo-element's.
 * @param {DOMRect} box
 * @param {Setting} setting
 * @param {number} order Its place in the document.
 * @returns {Patch | null}
 */
function veilOf(element, style, box, setting, order) {
  if (!isSolidFill(style, setting.opacity)) return null;
  const layer = [...setting.stack, parseInt(style.zIndex) || 0, order];
  const patch = { colour: backgroundOf(style) ?? null, layer, order, outer: setting.patch };
  if (style.position === "absolute") {
    const isContained = getComputedStyle(element).position !== "static";
    return isContained ? { ...patch, area: overlap(box, setting.absolute), plane: setting.plane } : null;
  }
  const own = { left: 0, top: 0, right: parseFloat(style.width), bottom: parseFloat(style.height) };
  const area = overlap(own, setting.fixed);
  return fillsWindow(area) ? { ...patch, area, plane: element } : null;
}

/**
 * Roughly where a positioned pseudo-element is drawn, if it is large and dense enough to hide a text.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style The pseudo-element's.
 * @param {DOMRect} box
 * @param {Setting} setting
 * @param {number} order Its place in the document.
 * @returns {Patch | null}
 */
function filmOf(element, style, box, setting, order) {
  const [left, top, width, height] = [style.left, style.top, style.width, style.height].map(parseFloat);
  if (!(width >= 8 && height >= 8) || Number(style.opacity) < 0.85 || style.visibility !== "visible") return null;
  const holder = lineage(element).find((it) => getComputedStyle(it).position !== "static");
  const origin = style.position === "fixed" ? NOWHERE : (holder?.getBoundingClientRect() ?? box);
  const [x, y] = [origin.left + left, origin.top + top];
  const area = style.transform === "none" ? { left: x, top: y, right: x + width, bottom: y + height } : box;
  const layer = [...setting.stack, parseInt(style.zIndex) || 0, order];
  const colour = style.backdropFilter === "none" ? (backgroundOf(style) ?? null) : null;
  return { area, colour, layer, order, plane: setting.plane, outer: null };
}
