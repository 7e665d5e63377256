import { useResults, type Results } from "./data/use-results";
import { FrontierView } from "./frontier/view";
import { EmptyStore, LoadFailure } from "./ui/notices";
import { useTheme, type Theme } from "./ui/theme";

function Content({ results, theme, onRetry }: { results: Results; theme: Theme; onRetry: () => void }) {
  if (results.state === "loading") return <p role="status">Reading the results…</p>;
  if (results.state === "failed") return <LoadFailure error={results.error} onRetry={onRetry} />;
  if (results.report.points.length === 0) return <EmptyStore store={results.about.store} />;
  return <FrontierView report={results.report} theme={theme} />;
}

export function App() {
  const [results, refresh] = useResults();
  const [theme, toggleTheme] = useTheme();
  const about = results.state === "ready" ? results.about : null;
  return (
    <>
      <header class="top">
        <div>
          <span class="brand">
            <img src="icon.svg" alt="" width="26" height="26" />
            wattmark
          </span>
          <span class="store" title={about?.store}>
            {about?.store}
          </span>
          <button type="button" class="button" onClick={refresh}>
            Refresh
          </button>
          <button type="button" class="button" onClick={toggleTheme}>
            {theme === "dark" ? "Light" : "Dark"}
            <span class="spoken"> theme</span>
          </button>
        </div>
      </header>
      <main>
        <Content results={results} theme={theme} onRetry={refresh} />
      </main>
      {about && (
        <footer>
          wattmark {about.version} · <a href="api/v1/report">All figures as JSON</a>
        </footer>
      )}
    </>
  );
}
