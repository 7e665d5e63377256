import { createContext } from "preact";
import { dash, formatTime } from "../ui/format";
import { t } from "../ui/language";
import type { Fact } from "../ui/layout";
import { OutsideLink, ViewLink } from "../ui/link";
import type { Column } from "../ui/table";
import type { Entry } from "./answers";
import { dayOf } from "./names";

/** Gives runs their aliases, which are asked for once and not by every row. */
export const RunName = createContext((_id: string, usual: string) => usual);

export const shortCommit = ({ commit }: Entry) => commit?.slice(0, 7);

const commitLink = (entry: Entry) => <OutsideLink url={entry.commit_url}>{shortCommit(entry) ?? dash}</OutsideLink>;

/** To the CI run if there is one, else to the run's page here. */
function runLink({ run_url: url, run_id: id }: Entry) {
  const usual = /\/runs\/(\d+)/.exec(url ?? "")?.[1] ?? (id !== null && id.length > 24 ? id.slice(0, 12) : id);
  const name = <RunName.Consumer>{(nameOf) => nameOf(id ?? "", usual ?? t("run", "运行"))}</RunName.Consumer>;
  if (url !== null) return <OutsideLink url={url}>{name}</OutsideLink>;
  return id === null ? (
    dash
  ) : (
    <ViewLink view="runs" with={{ run: id }}>
      {name}
    </ViewLink>
  );
}

export const originColumns: Column<Entry>[] = [
  { key: "commit", title: t("Commit", "提交"), text: true, value: ({ commit }) => commit, show: commitLink },
  {
    key: "date",
    title: t("Date", "日期"),
    unit: "UTC",
    text: true,
    value: ({ date }) => date,
    show: ({ date }) => dayOf(date),
  },
  { key: "run", title: t("Run", "运行"), text: true, value: (row) => row.run_url ?? row.run_id, show: runLink },
];

export const originFacts = (entry: Entry): Fact[] => [
  [t("Date", "日期"), formatTime(entry.date)],
  [t("Commit", "提交"), commitLink(entry)],
  [t("Run", "运行"), runLink(entry)],
  entry.copies > 0 && [
    t("Republished", "重复发布"),
    t(`${entry.copies}×, counted once`, `${entry.copies} 次，只计一次`),
  ],
];
