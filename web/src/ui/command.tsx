import { useRef, useState } from "preact/hooks";
import { shellWord } from "./format";
import { t } from "./language";
import { Words } from "./words";

/** A command line, with a button that copies it. */
export function Command({ title, argv }: { title: string; argv: string[] }) {
  const text = argv.map(shellWord).join(" ");
  const block = useRef<HTMLPreElement>(null);
  const [copied, setCopied] = useState(false);
  // Over plain HTTP there is no clipboard, and the selection is left for the reader to copy.
  const copy = async () => {
    if (block.current) getSelection()?.selectAllChildren(block.current);
    await navigator.clipboard.writeText(text);
    setCopied(true);
  };
  return (
    <div class="command">
      <h3>{title}</h3>
      <button
        type="button"
        class="button"
        onClick={() => void copy().catch(() => undefined)}
        onBlur={() => setCopied(false)}
      >
        {copied ? t("Copied", "已复制") : t("Copy", "复制")}
      </button>
      <pre ref={block}>
        <Words text={text} />
      </pre>
    </div>
  );
}
