import { useEffect, useState } from "preact/hooks";

/** Null removes a parameter. */
export type SetQuery = (changes: Record<string, string | null>) => void;

/** The choices of a view live in the URL, so that reload, back and a copied link keep them. */
export function useQuery(): [URLSearchParams, SetQuery] {
  const [search, setSearch] = useState(location.search);
  useEffect(() => {
    const follow = () => setSearch(location.search);
    addEventListener("popstate", follow);
    return () => removeEventListener("popstate", follow);
  }, []);

  const change: SetQuery = (changes) => {
    const url = new URL(location.href);
    for (const [name, value] of Object.entries(changes)) {
      if (value === null) url.searchParams.delete(name);
      else url.searchParams.set(name, value);
    }
    if (url.href !== location.href) history.pushState(null, "", url);
    setSearch(url.search);
  };
  return [new URLSearchParams(search), change];
}
