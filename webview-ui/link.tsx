import type { ComponentChildren, VNode } from "preact";

type Props = { label?: string; onClick: () => void; children: ComponentChildren };

export function Link(props: Props): VNode {
  const follow = (event: Event): void => {
    event.preventDefault();
    // The editor's own listener would take "#" for the top of the page.
    event.stopPropagation();
    props.onClick();
  };
  return (
    <a href="#" aria-label={props.label} onClick={follow}>
      {props.children}
    </a>
  );
}
