import { Command } from "../ui/command";
import { t } from "../ui/language";
import { Facts, Panel } from "../ui/layout";
import { OutsideLink } from "../ui/link";
import type { PointPage, Rerun } from "./answer";

export const caveats: Record<Rerun["caveats"][number], string> = {
  hidden_values: t(
    "Keys and header values are never stored: fill in each (hidden) or ***.",
    "密钥和请求头的值不会被存储：请填写每处 (hidden) 或 ***。",
  ),
  power_source: t(
    "Add the --power-* flags to `load` to read its power again.",
    "如需再次测量功率，请为 load 添加 --power-* 参数。",
  ),
  seed_too_large: t(
    "A matrix cannot give this seed, so `run` draws other prompts.",
    "矩阵文件无法指定此种子，run 会生成不同的提示词。",
  ),
  matrix_unknown: t(
    "This point did not record its matrix: put the file for MATRIX, and add the flags that it was run with.",
    "此数据点未记录矩阵文件：请将 MATRIX 换成该文件，并补上当时使用的参数。",
  ),
};

function Origin({ page: { point, origin } }: { page: PointPage }) {
  const url = point.run?.url ?? "";
  return (
    <Panel title={t("Where it came from", "数据来源")}>
      <p>
        {t(
          "It was measured elsewhere, so there is no plan to run again.",
          "此数据点在别处测得，因此没有可重新运行的计划。",
        )}
      </p>
      <Facts
        facts={[
          [t("Format", "格式"), point.imported_from],
          [t("Run", "运行"), url === "" ? point.run?.id : <OutsideLink url={url}>{url}</OutsideLink>],
          origin.artifact !== null && [t("Artifact", "构件"), origin.artifact],
          (point.run?.branch ?? "") !== "" && [t("Branch", "分支"), point.run?.branch],
        ]}
      />
    </Panel>
  );
}

export function RerunPanel({ page }: { page: PointPage }) {
  const { rerun } = page;
  if (!rerun) return <Origin page={page} />;
  const [hash, lost] = [rerun.matrix_sha256?.slice(0, 12), rerun.without_flag.join(", ")];
  return (
    <Panel title={t("Run it again", "重新运行")}>
      {rerun.run_argv && (
        <Command title={t("Its whole case, servers included", "整个用例（含启动服务器）")} argv={rerun.run_argv} />
      )}
      <Command
        title={t("This point, against a running server", "仅此数据点（服务器需已在运行）")}
        argv={rerun.load_argv}
      />
      <ul class="findings">
        {rerun.caveats.map((code) => (
          <li>{caveats[code]}</li>
        ))}
        {lost !== "" && <li>{t(`\`load\` has no flag for its ${lost}.`, `load 没有对应的参数：${lost}。`)}</li>}
        {hash !== undefined && (
          <li>{t(`The matrix's SHA-256 began with ${hash}.`, `当时矩阵文件的 SHA-256 以 ${hash} 开头。`)}</li>
        )}
        <li>
          {t(
            "Run it in the same folder. The seed repeats the prompts, so a server that has seen them must be restarted.",
            "请在同一目录下运行。相同的种子会生成相同的提示词，已处理过它们的服务器需要先重启。",
          )}
        </li>
      </ul>
    </Panel>
  );
}
