import type { ComponentChildren } from "preact";
import { changedUrl, goTo, useQuery, type Changes } from "./use-query";

export type ViewName =
  | "overview"
  | "size"
  | "frontier"
  | "profit"
  | "first-token"
  | "cache-reuse"
  | "performance"
  | "router"
  | "accuracy"
  | "trends"
  | "runs"
  | "point";

// What a reader expects to carry from one view to the next.
const lastingParameters = ["lang", "study", "unofficialrun", "ci_hardware", "ci_model"];

interface Props {
  view: ViewName;
  with?: Changes;
  /** Keeps every parameter of this page. */
  keep?: boolean;
  class?: string;
  current?: boolean;
  children: ComponentChildren;
}

/** A real link to a view, which a plain click follows without a reload. */
export function ViewLink({ view, with: changes, keep = false, current = false, class: style, children }: Props) {
  const [query] = useQuery();
  const dropped = keep ? [] : [...query.keys()].filter((name) => !lastingParameters.includes(name));
  const url = changedUrl({ ...Object.fromEntries(dropped.map((name) => [name, null])), view, ...changes });
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    if (query.get("view") !== view) scrollTo(0, 0);
    goTo(url);
  };
  return (
    <a href={url.search} class={style} aria-current={current ? "page" : undefined} onClick={follow}>
      {children}
    </a>
  );
}

/** A stored URL is a link only if it is a web address. */
export function OutsideLink({ url, children }: { url: string | null | undefined; children: ComponentChildren }) {
  if (typeof url !== "string" || !/^https?:\/\//i.test(url)) return <>{children}</>;
  return (
    <a href={url} target="_blank" rel="noreferrer">
      {children}
    </a>
  );
}
