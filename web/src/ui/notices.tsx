import type { ComponentChildren } from "preact";
import type { Problem } from "../data/ask";
import type { Answer } from "../data/use-answer";
import { shellWord } from "./format";
import { t } from "./language";
import { told } from "./told";
import { Words } from "./words";

const loadExample =
  "wattmark load --url http://localhost:8000 --model MODEL --isl 1024 --osl 128 --concurrency 8 --request-count 80";

export function EmptyStore({ store }: { store: string }) {
  const db = store === "wattmark.db" ? "" : ` --db ${shellWord(store)}`;
  return (
    <section class="panel notice">
      <h1>{t("No results yet", "暂无结果")}</h1>
      <p>
        {t(
          "Run one of these, and this page will follow. The store is ",
          "运行以下任一命令，本页会自动更新。数据存储于 ",
        )}
        <code>{store}</code>
      </p>
      <h2>{t("Sweep the cases of a matrix file", "运行矩阵文件中的用例")}</h2>
      <pre>wattmark run matrix.yaml{db}</pre>
      <h2>{t("Import results that you already have", "导入已有的结果")}</h2>
      <pre>wattmark ingest results/{db}</pre>
      <h2>{t("Measure a server that is already running", "测量正在运行的服务器")}</h2>
      <pre>
        <Words text={loadExample + db} />
      </pre>
    </section>
  );
}

export function Trouble({ error }: { error: Problem }) {
  return (
    <p class="trouble" role="alert">
      <strong>{t("This could not be shown: ", "无法显示：")}</strong>
      {told(error.problem)}
      {error.remedy !== "" && t(`. To fix it, ${error.remedy}.`, `。解决方法：${told(error.remedy)}`)}
    </p>
  );
}

/** Says why there is nothing to show. */
export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

export function SimulatedBanner() {
  return (
    <p class="banner" role="note">
      <strong>{t("Simulated. ", "模拟数据。")}</strong>
      {t("These figures say nothing about real hardware.", "这些数字不代表真实硬件。")}
    </p>
  );
}

interface AnsweredProps<Body> {
  answer: Answer<Body>;
  children: (body: Body) => ComponentChildren;
}

/** Shows an answer, its wait or its failure. A failure takes the place of this part of the page alone. */
export function Answered<Body>({ answer, children }: AnsweredProps<Body>) {
  return (
    <div class="answered" aria-busy={answer.waiting}>
      {answer.error && <Trouble error={answer.error} />}
      {answer.body !== undefined && children(answer.body)}
      {answer.body === undefined && !answer.error && answer.waiting && <Empty>{t("Reading…", "正在读取…")}</Empty>}
    </div>
  );
}
