import type { ComponentType } from "preact";
import { AccuracyView } from "../accuracy/view";
import { CacheReuseView } from "../cache-reuse/view";
import { FirstTokenView } from "../first-token/view";
import { FrontierView } from "../frontier/view";
import { OverviewView } from "../overview/view";
import { PerformanceView } from "../performance/view";
import { PointView } from "../point/view";
import { ProfitView } from "../profit/view";
import { RouterView } from "../router/view";
import { RunsView } from "../runs/view";
import { SizingView } from "../sizing/view";
import { TrendsView } from "../trends/view";
import { t } from "../ui/language";
import type { ViewName } from "../ui/link";

export interface View {
  name: ViewName;
  title: string;
  Component: ComponentType;
  /** Reached by links, and not from the bar. */
  unlisted?: boolean;
}

const overview: View = { name: "overview", title: t("Overview", "概览"), Component: OverviewView };

export const views: View[] = [
  overview,
  { name: "size", title: t("What to buy", "采购规划"), Component: SizingView },
  { name: "frontier", title: t("Frontier", "前沿曲线"), Component: FrontierView },
  { name: "profit", title: t("Profit", "利润"), Component: ProfitView },
  { name: "first-token", title: t("First token", "首 token"), Component: FirstTokenView },
  { name: "cache-reuse", title: t("Cache reuse", "缓存复用"), Component: CacheReuseView },
  { name: "performance", title: t("Performance", "性能"), Component: PerformanceView },
  { name: "router", title: t("Router", "路由器"), Component: RouterView },
  { name: "accuracy", title: t("Accuracy", "准确率"), Component: AccuracyView },
  { name: "trends", title: t("Trends", "趋势"), Component: TrendsView },
  { name: "runs", title: t("Runs", "运行记录"), Component: RunsView },
  { name: "point", title: t("Point", "数据点"), Component: PointView, unlisted: true },
];

// Links without a view that name one of these are to the frontier.
const frontierParameters = ["point", "tokens", "per", "i_metric", "i_rulers", "i_pcompare", "unofficialrun"];

export function viewFor(query: URLSearchParams): View {
  const name = query.get("view") ?? (frontierParameters.some((each) => query.has(each)) ? "frontier" : null);
  return views.find((view) => view.name === name) ?? overview;
}
