import type { ComponentChildren } from "preact";
import { dash } from "./format";

/** A view's one h1, with its main pickers beside it. */
export function Heading(props: { title: string; subtitle?: ComponentChildren; children?: ComponentChildren }) {
  return (
    <div class="heading">
      <hgroup>
        <h1>{props.title}</h1>
        <p>{props.subtitle}</p>
      </hgroup>
      <div class="controls">{props.children}</div>
    </div>
  );
}

export function Panel(props: { title: string; tools?: ComponentChildren; children: ComponentChildren }) {
  return (
    <section class="panel" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.tools}
      </header>
      {props.children}
    </section>
  );
}

/** One headline figure. Tiles go in a div of class "tiles". */
export function Tile(props: { label: string; value: string; unit?: string; detail?: ComponentChildren }) {
  return (
    <div class="panel tile">
      <p>{props.label}</p>
      <p>
        <strong>{props.value}</strong> <span class="unit">{props.unit}</span>
      </p>
      <p class="detail">{props.detail}</p>
    </div>
  );
}

/** False leaves a fact out. Null shows a dash. */
export type Fact = readonly [name: string, value: ComponentChildren] | false;

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="facts">
      {facts.map(
        (fact) =>
          fact !== false && (
            <>
              <dt>{fact[0]}</dt>
              <dd>{fact[1] ?? dash}</dd>
            </>
          ),
      )}
    </dl>
  );
}
