import type { Problem } from "../data/use-results";
import { shellWord } from "./format";
import { Words } from "./words";

const loadExample =
  "wattmark load --url http://localhost:8000 --model MODEL --isl 1024 --osl 128 --concurrency 8 --request-count 80";

export function EmptyStore({ store }: { store: string }) {
  const db = store === "wattmark.db" ? "" : ` --db ${shellWord(store)}`;
  return (
    <section class="panel notice">
      <h1>No results yet</h1>
      <p>
        Nothing is stored in <code>{store}</code>. Run one of these in the folder where <code>wattmark serve</code> was
        started, then refresh.
      </p>
      <h2>Sweep the cases of a matrix file</h2>
      <pre>wattmark run matrix.yaml{db}</pre>
      <h2>Measure a server that is already running</h2>
      <pre>
        <Words text={loadExample + db} />
      </pre>
    </section>
  );
}

export function LoadFailure({ error, onRetry }: { error: Problem; onRetry: () => void }) {
  return (
    <section class="panel notice failure" role="alert">
      <h1>The results could not be read</h1>
      <dl>
        <dt>Cause</dt>
        <dd>{error.problem}</dd>
        {error.remedy && (
          <>
            <dt>Fix</dt>
            <dd>{error.remedy}</dd>
          </>
        )}
      </dl>
      <button type="button" class="button" onClick={onRetry}>
        Try again
      </button>
    </section>
  );
}
