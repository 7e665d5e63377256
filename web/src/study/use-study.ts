import { exported } from "../data/ask";
import { useAnswer, type Answer } from "../data/use-answer";
import { useQuery } from "../ui/use-query";

export interface StudyRun {
  id: string;
  label: string;
  date: string | null;
  branch: string | null;
}

/** Results that may share a chart. */
export interface Study {
  label: string;
  model: string;
  workload: string;
  agentic: boolean;
  simulated: boolean;
  per_gpu: boolean;
  interactivity_basis: string;
  precisions: string[];
  hardware: string[];
  /** Oldest first. */
  dates: string[];
  /** Newest first. */
  runs: StudyRun[];
  unofficial_runs: StudyRun[];
  points: number;
  own_points: number;
}

export interface Studies {
  default: string | null;
  studies: Study[];
}

export interface StudyChoice {
  /** For <Answered>. */
  answer: Answer<Studies>;
  studies: Study[];
  /** Undefined until the answer is in, and if there are no points. */
  study: Study | undefined;
  /** The study's unofficial runs that `unofficialrun` names, in its order. */
  overlays: StudyRun[];
}

/** `unofficialrun` may be repeated, or list several with commas. */
export function overlayIds(query: URLSearchParams): string[] {
  return [...new Set(query.getAll("unofficialrun").flatMap((ids) => [ids, ...ids.split(",")]))];
}

/**
 * The study that the URL names; else that of its `point` or of an unofficial run in it; else the default. If that does
 * not `suit` the view, the fullest that does.
 */
export function useStudy(suits: (study: Study) => boolean = () => true): StudyChoice {
  const [query] = useQuery();
  const named = query.get("study");
  const point = named === null && !exported ? /^\d{1,15}$/.exec(query.get("point") ?? "")?.[0] : undefined;
  const answer = useAnswer<Studies>("/studies", { point });
  const studies = answer.body?.studies ?? [];
  const overlaysOf = (study: Study | undefined) =>
    overlayIds(query).flatMap((id) => study?.unofficial_runs.filter((run) => run.id === id || run.label === id) ?? []);
  const usual = studies.find(({ label }) => label === answer.body?.default);
  const [fullest] = studies
    .filter(suits)
    .sort((a, b) => b.points - a.points)
    .sort((a, b) => Number(a.simulated) - Number(b.simulated));
  const study =
    studies.find(({ label }) => label === named) ??
    (point === undefined ? [usual, ...studies].find((each) => overlaysOf(each).length > 0) : undefined) ??
    (usual === undefined || query.has("point") || suits(usual) ? usual : (fullest ?? usual));
  return { answer, studies, study, overlays: [...new Set(overlaysOf(study))] };
}
