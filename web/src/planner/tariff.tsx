import { exported } from "../data/ask";
import { NumberField, Select } from "../ui/controls";
import { t } from "../ui/language";
import { setQuery, useChoice, useQuery } from "../ui/use-query";
import type { Controls, TariffInputs } from "./plan";

const tierNames: Partial<Record<string, string>> = {
  hyperscaler: t("Hyperscaler", "超大规模云厂商"),
  neocloud: t("Neocloud", "新兴云厂商"),
  rental: t("Rental", "租赁"),
};
export const tierName = (tier: string) => tierNames[tier] ?? tier;
const isPrice = (usd: number) => usd > 0 && usd <= 1e6;

/** The key "" stands for all the hardware that is not named. */
function ownPrices(query: URLSearchParams): Map<string, number> {
  const pairs = (exported ? [] : query.getAll("gpu_price").slice(0, 50)).map((given) => {
    const sign = given.lastIndexOf("=");
    return [given.slice(0, Math.max(sign, 0)), Number(given.slice(sign + 1))] as const;
  });
  return new Map(pairs.filter(([, usd]) => isPrice(usd)));
}

export const priceWords = (prices: Map<string, number>) =>
  [...prices].map(([hardware, usd]) => (hardware === "" ? String(usd) : `${hardware}=${usd}`));

/** What a GPU-hour costs, as a request's parameters. */
export function useTariff(controls: Controls) {
  const [tier] = useChoice("tier", controls.tiers, controls.tier);
  return { tier, gpu_price: priceWords(ownPrices(useQuery()[0])) };
}

export function TierSelect({ controls }: { controls: Controls }) {
  const [tier, choose] = useChoice("tier", controls.tiers, controls.tier);
  const choices = controls.tiers.map((value) => ({ value, label: tierName(value) }));
  return <Select label={t("Cost tier", "成本档位")} choices={choices} value={tier} onChange={choose} />;
}

export function OwnPrices({ hardware }: { hardware: readonly string[] }) {
  const prices = ownPrices(useQuery()[0]);
  const change = (name: string, usd: number | null) => {
    if (usd === null) prices.delete(name);
    else prices.set(name, usd);
    setQuery({ gpu_price: priceWords(prices) }, "replace");
  };
  if (exported) return null;
  const summary = t("Your own $ per GPU-hour", "自定义每 GPU 小时价格（美元）");
  return (
    <details class="fold">
      <summary>{prices.size > 0 ? `${summary} (${prices.size})` : summary}</summary>
      <div class="controls">
        {[...new Set(["", ...hardware, ...prices.keys()])].map((name) => (
          <NumberField
            key={name}
            label={name === "" ? t("All hardware", "所有硬件") : name.toUpperCase()}
            value={prices.get(name) ?? null}
            placeholder={String(prices.get("") ?? t("tier's price", "档位价格"))}
            fits={isPrice}
            onChange={(usd) => change(name, usd)}
          />
        ))}
      </div>
    </details>
  );
}

/** A sentence of a caption. */
export function tariffText({ tier, price_table: table, own_usd_per_gpu_hour: own }: TariffInputs): string {
  const listed = Object.entries(own)
    .map(([name, usd]) => `${name === "*" ? t("all", "全部") : name.toUpperCase()} $${usd}`)
    .join(", ");
  return (
    t(
      `Cost tier: ${tierName(tier)} (price table ${table}, analysts' estimates)`,
      `成本档位：${tierName(tier)}（价格表 ${table}，分析师估算）`,
    ) +
    (listed === "" ? t(".", "。") : t(`; own prices per GPU-hour: ${listed}.`, `；自定义每 GPU 小时价格：${listed}。`))
  );
}
