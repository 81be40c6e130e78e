import type { ComponentChildren, VNode } from "preact";

type Props = { label?: string; onClick: () => void; children: ComponentChildren };

export function Link(props: Props): VNode {
  const follow = (event: MouseEvent): void => {
    event.preventDefault();
    // The editor's own listener would take "#" for the top of the page.
    event.stopPropagation();
    // Ignore a double click's second click, which may land on a link that has just moved here.
    if (event.detail < 2) props.onClick();
  };
  return (
    <a href="#" aria-label={props.label} onClick={follow}>
      {props.children}
    </a>
  );
}
