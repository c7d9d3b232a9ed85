/// <reference lib="dom" />

/** Elements. Text only ever reaches the page as a child or an attribute, so it stays text. */

import { type ComponentChildren, h, isValidElement, type VNode } from "preact";

type Props = Readonly<Record<string, unknown>>;

/** The element for a selector such as `div.card.wide`. Props, if any, come before the children. */
export function el(
  selector: string,
  first?: Props | ComponentChildren,
  ...rest: ComponentChildren[]
): VNode {
  const [tag, ...classes] = selector.split(".");
  const hasProps = typeof first === "object" && first !== null && !Array.isArray(first) &&
    !isValidElement(first);
  const props = hasProps ? first as Props : {};
  const children = hasProps ? rest : [first as ComponentChildren, ...rest];
  const all = [...classes, props.class].filter(Boolean).join(" ") || undefined;
  return h<Props>(tag, { ...props, class: all }, ...children) as VNode;
}

/** The text of the field that `event` happened to. */
export function valueOf(event: Event): string {
  return (event.currentTarget as HTMLInputElement).value;
}
