import type { ComponentChildren } from "preact";

export interface Choice<Value> {
  value: Value;
  label: string;
}

interface ChoiceProps<Value> {
  label: string;
  choices: Choice<Value>[];
  value: Value;
  onChange: (value: Value) => void;
}

export function Select<Value>({ label, choices, value, onChange }: ChoiceProps<Value>) {
  const pick = (index: number) => {
    const choice = choices[index];
    if (choice) onChange(choice.value);
  };
  return (
    <label class="select">
      <span>{label}</span>
      <select
        aria-label={label}
        value={choices.findIndex((choice) => choice.value === value)}
        onChange={(event) => pick(event.currentTarget.selectedIndex)}
      >
        {choices.map((choice, index) => (
          <option value={index}>{choice.label}</option>
        ))}
      </select>
    </label>
  );
}

export function Segmented<Value>({ label, choices, value, onChange }: ChoiceProps<Value>) {
  return (
    <div class="segmented" role="group" aria-label={label}>
      {choices.map((choice) => (
        <button type="button" aria-pressed={choice.value === value} onClick={() => onChange(choice.value)}>
          {choice.label}
        </button>
      ))}
    </div>
  );
}

export function Badge({ tone, children }: { tone: "best" | "bad" | "caution" | "plain"; children: ComponentChildren }) {
  return <span class={`badge ${tone}`}>{children}</span>;
}
